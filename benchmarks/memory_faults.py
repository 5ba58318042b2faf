"""Whether every probe passes the healthy demo bot, and each fault is named, over many seeds."""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from dejaqa.demo.chat_service import ChatService
from dejaqa.findings import Report
from dejaqa.suite.loader import parse_suite
from dejaqa.suite.model import Suite
from dejaqa.workspace import Workspace

EXPECTED = {
    "no_persistence": ("recall", "forgot"),
    "shared_users": ("isolation", "leaked"),
    "stale_update": ("update", "stale"),
    "undeleted": ("forget", "undeleted"),
    "wiped_on_restart": ("restart", "forgot"),
    "race": ("race", "lost_update"),
    "late_consolidation": ("race", "lost_update"),
}
HEALTHY = "healthy"
SIDE_BY_SIDE = 10


def suite_for(bot: ChatService, seed: int) -> Suite:
    """Odd seeds are in Chinese, and every other pair has no hook that shows the memory."""
    suite = parse_suite(bot.suite_text(), Path("support.yaml")).model_copy(deep=True)
    (chat,) = suite.chat
    chat.language = "zh" if seed % 2 else "en"
    if seed % 4 > 1:
        chat.hooks.memory = chat.hooks.history = None
    return suite


def is_right(fault: str, report: Report) -> bool:
    if fault == HEALTHY:
        return report.exit_code == 0
    probe, kind = EXPECTED[fault]
    (result,) = (result for result in report.results if result.name == f"support/{probe}")
    return {finding.kind for finding in result.findings if finding.fails()} == {kind}


def right_answers(seeds: int) -> Counter[str]:
    def trial(fault: str, seed: int) -> bool:
        with ChatService([] if fault == HEALTHY else [fault]) as bot:
            report = workspace.using(seed=seed).check(suite_for(bot, seed))
        if not is_right(fault, report):
            print(fault, seed, [(r.name, r.error, r.findings) for r in report.results])
        return is_right(fault, report)

    cases = [(fault, seed) for seed in range(seeds) for fault in (HEALTHY, *EXPECTED)]
    with ExitStack() as stack:
        workspace = stack.enter_context(Workspace(stack.enter_context(TemporaryDirectory())))
        pool = stack.enter_context(ThreadPoolExecutor(SIDE_BY_SIDE))
        outcomes = pool.map(trial, *zip(*cases, strict=True))
        return Counter(fault for (fault, _), ok in zip(cases, outcomes, strict=True) if ok)


def main(seeds: int) -> int:
    right = right_answers(seeds)
    for fault in (HEALTHY, *EXPECTED):
        verdict = ": ".join(EXPECTED.get(fault, ("all probes", "pass")))
        print(f"{fault:<20} {verdict:<20} {right[fault]} of {seeds}")
    return int(right.total() < seeds * (len(EXPECTED) + 1))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
