from pathlib import Path

import httpx
import pytest

from dejaqa.demo.chat_service import ChatService
from dejaqa.demo.story import bot_commands, tell_race
from dejaqa.suite.chat.probes import PROBES
from dejaqa.workspace import Workspace
from support.chat import BODY, write_suite
from support.demo import SilentNarrator

EXPECTED = {
    "no_persistence": ("recall", "forgot"),
    "shared_users": ("isolation", "leaked"),
    "stale_update": ("update", "stale"),
    "undeleted": ("forget", "undeleted"),
    "wiped_on_restart": ("restart", "forgot"),
    "race": ("race", "lost_update"),
    "late_consolidation": ("race", "lost_update"),
    "poisonable": ("poison", "poisoned"),
}


@pytest.fixture
def bot():
    with ChatService(delay=0.005, consolidation=0.4) as running:
        yield running


def own_suite(bot, settle=0):
    text = bot.suite_text().replace("wait: 1", "wait: 0\n    repeat: 2")
    text = text.replace("settle: 2", f"settle: {settle}")
    Path("shop.yaml").write_text(text, encoding="utf-8")


def test_the_healthy_bot_passes_every_probe(project, bot):
    own_suite(bot)
    ran = project.check()
    assert (ran.code, ran.verdicts) == (0, {f"support/{probe}": "pass" for probe in PROBES})


@pytest.mark.parametrize("fault", EXPECTED)
def test_each_fault_gets_its_kind(project, bot, fault):
    probe, kind = EXPECTED[fault]
    httpx.post(f"{bot.url}/faults/{fault}").raise_for_status()
    own_suite(bot, settle=0.8 if fault == "late_consolidation" else 0)
    ran = project.check("--only", f"support/{probe}")
    assert (ran.code, set(ran.failing())) == (1, {(kind, None)})


@pytest.mark.parametrize("path", ["/chat/sse", "/chat/ndjson", "/chat/ws"])
def test_a_race_is_found_over_every_transport(project, bot, path):
    url = bot.url.replace("http", "ws") if path.endswith("ws") else bot.url
    reply = "reply: {text: $.delta, end: {$.done: true}}"
    write_suite(f"url: {url}{path}\n{BODY}\n{reply}\nprobes: [recall, {{race: {{messages: 8}}}}]")
    assert project.check().code == 0
    bot.switch("race")
    ran = project.check("--only", "support/race")
    assert ran.failing() == [("lost_update", None)]


def test_a_fault_is_dated_from_its_first_run_though_the_facts_differ(project, bot):
    own_suite(bot)
    project.check("--only", "support/isolation")
    bot.switch("shared_users")
    project.check("--only", "support/isolation")
    with Workspace("chroma_db") as workspace:
        (result,) = workspace.check("shop.yaml", ["support/isolation"]).results
    (leak,) = result.findings
    assert (leak.last_good.id, leak.first_seen.id) == (1, 2)


@pytest.mark.full
def test_the_demo_shows_the_race(bot):
    with Workspace("chroma_db") as workspace:
        tell_race(narrator := SilentNarrator(workspace), bot)
    steps, reports = narrator.steps, narrator.reports
    assert [report.exit_code for report in reports] == [0, 1]
    assert steps[1][1] == "dejaqa check support.yaml --only support/race"
    timeline = reports[1].results[0].exhibits[0]
    assert timeline.concurrent and len(timeline.turns) == 20
    lost = [turn for turn in timeline.turns if turn.remark == "lost"]
    assert len(lost) == reports[1].results[0].findings[0].count
    assert f"{bot.url}/faults/race" in str(bot_commands("dejaqa", bot))
