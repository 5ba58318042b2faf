from datetime import UTC, datetime

import pytest

from dejaqa.exhibits import Artifact, Move, RankMoves, Table, Transcript, Turn
from dejaqa.findings import Category, Finding, Kind, Report, Result, RunInfo, Verdict
from dejaqa.reports.text import View
from dejaqa.reports.wording import Commands
from support.service import Reply

NOW = datetime(2026, 3, 2, 9, 30, tzinfo=UTC)
ODD = (
    "a|b \\| `c` **d** <img src=x onerror=alert(1)> </script></details> [e](http://x.test) "
    "@team #12 &amp; ]]> [[ATTACHMENT|notes.txt]] {{7*7}} 名\x00\x1b[2J\ud800\uffff\u202e\n# end"
)


def build_exhibits_report():
    race = [
        Turn("ada", "s1", f"My order code is K{n}7Q.", "Noted.", n * 12, n * 12 + 190 + n % 3 * 30)
        for n in range(12)
    ]
    race[9] = Turn("ada", "s1", "My order code is Z9X.", "Noted.", 108, 310, "lost", True)
    talk = [
        Turn("ada", "s1", "我的预算是五千元。", "好的，记住了。", 0, 210),
        Turn("bob", "s2", "What is my budget?", "It is 5,000.", 220, 430, "leaked", True),
        Turn("bob", "s2", "Thanks.", None, 440, 2440, "timed out"),
    ]
    moves = [
        Move("Which seat do I like?", "m3", 4, 2),
        Move("What do I not eat?", "m6", 1, 8),
        Move("Where do I live?", "m1", 2, None),
        Move("What is my budget?", "m9", 3, 3),
    ]

    def result(name, category, kind, message, *exhibits):
        found = [Finding(kind, None, None, None, message)]
        return Result(
            name, Verdict.REGRESSED, findings=found, category=category, exhibits=list(exhibits)
        )

    results = [
        result(
            "support/race",
            Category.PROBE,
            Kind.LOST_UPDATE,
            "1 of 12 turns was lost",
            Transcript("12 messages, 12 ms apart", race, concurrent=True),
        ),
        result(
            "support/isolation",
            Category.PROBE,
            Kind.LEAKED,
            "bob was told ada's budget",
            Transcript("Conversation", talk),
            Artifact("Screenshot", "shot.png"),
        ),
        result(
            "memories",
            Category.RECALL,
            Kind.RECALL_DROP,
            "recall@5 fell from 0.92 to 0.61",
            Table("Metrics", ["metric", "before", "now"], [["recall@5", "0.92", "0.61"], ["mrr"]]),
            RankMoves("Rank movement", 5, moves),
        ),
        Result(
            "support/recall",
            Verdict.PASS,
            category=Category.PROBE,
            exhibits=[Transcript("A good talk", talk[:1])],
        ),
    ]
    return Report("bot", results, RunInfo(7, "check", "bot", "staging", "main", NOW))


@pytest.fixture
def view():
    return View(NOW, Commands("shop.yaml"))


@pytest.fixture
def exhibits_report():
    return build_exhibits_report()


@pytest.fixture
def odd_report():
    """Text that means something in every format, wherever text can be."""
    exhibits = [
        Transcript(ODD, [Turn(ODD, ODD, ODD, ODD, 0, 1, ODD, True)], concurrent=True),
        Table(ODD, [ODD], [[ODD]]),
        RankMoves(ODD, 1, [Move(ODD, ODD, 1, 2)]),
    ]
    findings = [
        Finding(Kind.VALUE, "$['a|b']", "1", "2", ODD, detail=f"```\n{ODD}"),
        Finding(Kind.VALUE, "$.b", "1", "2", "1 -> 2", known=ODD),
    ]
    results = [
        Result(ODD, Verdict.REGRESSED, findings=findings, notes=[ODD], exhibits=exhibits),
        Result("other", Verdict.ERROR, error=ODD, variant=ODD, source=f"{ODD}:3"),
    ]
    run = RunInfo(1, "check", ODD, ODD, ODD, NOW, ODD, "javascript:alert(1)")
    return Report(ODD, results, run, [ODD], ODD)


@pytest.fixture
def mixed(project, service):
    """One request of each state, ready to be checked."""
    requests = """
        - {name: broken, path: /broken}
        - {name: fine, path: /fine}
        - {name: shaky, path: /shaky}
        - name: excused
          path: /excused
          known: [{path: $.n, kind: value, ticket: SHOP-12, until: 2999-01-01}]
        - {name: login, path: /login, capture: {who: $.who}}
        - {name: dependant, path: "/fine?who={{who}}"}
        - {name: unused, path: /fine, skip: true}
    """
    for path in ("/broken", "/fine", "/shaky", "/excused"):
        service[path] = {"n": 1}
    service["/login"] = {"who": "ada"}
    project.suite(requests)
    project.record()
    project.suite(requests.rstrip() + "\n        - {name: fresh, path: /fine}")
    answers = iter([Reply({}, 503)])
    service["/shaky"] = lambda _: next(answers, {"n": 1})
    service["/broken"], service["/excused"], service["/login"] = {}, {"n": 2}, {}
    return project
