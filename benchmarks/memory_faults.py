"""How often the probes, with their default settings, fail a fallible bot and a healthy one."""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from dejaqa.suite.chat.probes import PROBES
from support.fallible import LAGS, WAYS, Fallible

SIDE_BY_SIDE = 60


def is_right(way: str, seed: int) -> bool:
    """Odd seeds are in Chinese, but for the ways that know English words."""
    bot = Fallible(way, seed=seed)
    language = "zh" if seed % 2 and way in LAGS else "en"
    names = [WAYS[way][0]] if way in WAYS else list(PROBES)
    with ThreadPoolExecutor(len(names)) as pool:
        results = list(pool.map(lambda name: bot.probed(name, language=language), names))
    wanted = "regressed" if way in WAYS else "pass"
    for result in (result for result in results if result.verdict != wanted):
        print(way, seed, result.name, result.verdict, result.error, result.findings, flush=True)
    return all(result.verdict == wanted for result in results)


def main(seeds: int) -> int:
    cases = [(way, seed) for seed in range(seeds) for way in (*LAGS, *WAYS)]
    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        outcomes = list(pool.map(is_right, *zip(*cases, strict=True)))
    right = Counter(way for (way, _), ok in zip(cases, outcomes, strict=True) if ok)
    for way in (*LAGS, *WAYS):
        print(f"{way:<26} {'fails' if way in WAYS else 'passes'} {right[way]} of {seeds}")
    return int(any(right[way] < seeds * (0.95 if way in WAYS else 1) for way in (*LAGS, *WAYS)))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 20))
