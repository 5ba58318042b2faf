from pathlib import Path

import httpx
import pytest

import memory_faults
from dejaqa.demo.chat_service import ChatService
from dejaqa.demo.story import bot_commands, tell_race
from dejaqa.workspace import Workspace
from support.chat import BODY, write_suite
from support.demo import SilentNarrator


@pytest.fixture
def bot():
    with ChatService(delay=0.005, consolidation=0.4) as running:
        yield running


def own_suite(bot, settle=0):
    text = bot.suite_text().replace("wait: 1", f"wait: 0\n    settle: {settle}")
    Path("shop.yaml").write_text(text, encoding="utf-8")


def test_the_healthy_bot_passes_all_eight_probes(project, bot):
    own_suite(bot)
    ran = project.check()
    probes = ("recall", "fusion", "isolation", "update", "forget", "restart", "long", "race")
    assert (ran.code, ran.verdicts) == (0, {f"support/{probe}": "pass" for probe in probes})


@pytest.mark.parametrize("fault", memory_faults.EXPECTED)
def test_each_fault_gets_its_kind(project, bot, fault):
    probe, kind = memory_faults.EXPECTED[fault]
    httpx.post(f"{bot.url}/faults/{fault}").raise_for_status()
    own_suite(bot, settle=0.8 if fault == "late_consolidation" else 0)
    ran = project.check("--only", f"support/{probe}")
    assert (ran.code, set(ran.failing())) == (1, {(kind, None)})


@pytest.mark.full
def test_over_20_seeds_each_fault_is_caught_and_the_healthy_bot_never_fails():
    right = memory_faults.right_answers(20)
    assert right == dict.fromkeys(["healthy", *memory_faults.EXPECTED], 20)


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
