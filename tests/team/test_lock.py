"""Writers work outside the store's lock, and look again inside it."""

import sys
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest

from dejaqa.context.options import Acceptance, Sampling
from dejaqa.errors import StaleError
from dejaqa.history import database
from dejaqa.history.database import Database
from dejaqa.history.rewriting import Rewrite
from dejaqa.records import Subject
from dejaqa.workspace import Workspace

SUITE, QUICK = "shop.yaml", Sampling(2, 0)


@pytest.fixture
def shop(either_store, project, service):
    """Recorded with a price of 1, and checked with one of 2."""
    project.suite()
    with Workspace() as workspace:
        for price in (1, 2):
            service["/item"] = {"price": price, "street": "Elm Road 5"}
            workspace.check(SUITE, record_new=QUICK)
        yield workspace


@pytest.fixture
def meanwhile(monkeypatch):
    """Runs other writers, one each time that the next writer is about to take the lock."""
    write, waiting = Database.write, []

    def preceded(self):
        if waiting:
            other, *later = waiting
            waiting.clear()
            other()
            waiting.extend(later)
        return write(self)

    monkeypatch.setattr(Database, "write", preceded)
    yield lambda *others: waiting.extend(others)
    assert not waiting


def version(shop):
    return shop.history.baselines("shop", ["item"])["item"].version


def test_nothing_is_parsed_learned_or_compared_under_the_lock(shop, project, service, monkeypatch):
    write, called = Database.write, set()

    @contextmanager
    def watched(self):
        with write(self) as connection:
            sys.setprofile(lambda frame, *_: called.add(frame.f_code.co_qualname))
            try:
                yield connection
            finally:
                sys.setprofile(None)

    monkeypatch.setattr(Database, "write", watched)
    branch = shop.using(branch="topic")
    branch.check(SUITE)
    assert branch.accept(SUITE, Acceptance(paths=("$.price",))).versions
    assert shop.promote(SUITE, "topic").versions
    assert shop.undo(SUITE).versions
    assert shop.record(SUITE, sampling=QUICK, more=True).exit_code == 0
    assert shop.name_variant(SUITE, "item", "1", "usual").versions
    shop.export(Path("baselines"))
    assert shop.using(baselines=Path("baselines")).check(SUITE).exit_code == 0
    project.suite(top="redact: [$.street]")
    assert shop.upkeep.redact()[0].responses
    shop.check(SUITE)
    shop.check(SUITE)
    assert shop.upkeep.prune(timedelta(0))[0].runs
    assert shop.rename(SUITE, "item", "thing").in_store
    assert "insert_numbered" in called
    assert not called & {"read_body", "judge", "Variant.learn", "shape_of", "date_findings"}


def test_an_accept_that_another_overtakes_is_stale(shop, meanwhile):
    meanwhile(lambda: shop.record(SUITE, sampling=QUICK))
    assert not shop.accept(SUITE).versions
    shop.undo(SUITE)
    run = shop.check(SUITE).run
    meanwhile(lambda: shop.record(SUITE, sampling=QUICK))
    with pytest.raises(StaleError):
        shop.accept(SUITE, Acceptance(names=("item",), run_id=run.id))
    assert version(shop).action == "record"


@pytest.mark.parametrize("times", [1, 4])
def test_a_recording_is_drafted_again_from_a_baseline_made_meanwhile(shop, meanwhile, times):
    meanwhile(*[lambda: shop.record(SUITE, sampling=QUICK)] * times)
    (result,) = shop.record(SUITE, sampling=QUICK, more=True).results
    assert (result.baseline_version, result.notes) == (times + 2, [])
    assert str(version(shop).summary) == "4 samples"


def test_a_finding_dates_from_a_check_that_was_stored_meanwhile(shop, service, meanwhile):
    service["/item"], first = {"price": 1}, []
    meanwhile(lambda: first.append(shop.check(SUITE).run))
    (finding,) = shop.check(SUITE).results[0].findings
    assert finding.first_seen == first[0]


def test_undo_and_promote_look_again(shop, meanwhile):
    shown = [shop.undoable(SUITE)[0].id]
    meanwhile(lambda: shop.accept(SUITE))
    with pytest.raises(StaleError):
        shop.undo(SUITE, only_ids=shown)
    shop.using(branch="topic").record(SUITE, sampling=QUICK)
    meanwhile(lambda: shop.record(SUITE, sampling=QUICK))
    with pytest.raises(StaleError):
        shop.promote(SUITE, "topic")


def test_pruning_spares_a_run_that_is_accepted_meanwhile(shop, service, meanwhile, monkeypatch):
    monkeypatch.setattr(database, "_TURN_SECONDS", 0)
    for price in (1, 1, 1):
        service["/item"] = {"price": price, "street": "Elm Road 5"}
        shop.check(SUITE)
    assert shop.upkeep.prune(timedelta(0), dry_run=True)[0].runs == 3
    meanwhile(lambda: None, lambda: shop.accept(SUITE, Acceptance(names=("item",), run_id=2)))
    assert shop.upkeep.prune(timedelta(0))[0].runs == 2
    assert [run.id for run, _ in shop.history.runs(Subject(), 10)] == [5, 2, 1]


def test_a_redaction_that_was_cut_short_is_finished_by_the_next(
    shop, project, service, monkeypatch
):
    service["/item"] = {"price": 1, "street": "Oak Lane 77"}
    shop.check(SUITE)
    project.suite(top="redact: [$.street]")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(database, "_TURN_SECONDS", 0)
        patch.setattr(Rewrite, "_write", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        shop.upkeep.redact()
    assert shop.upkeep.redact()[0].responses == 4
    assert not any(text in project.stored_bytes() for text in (b"Elm Road", b"Oak Lane"))
    service["/item"] = {"price": 1, "street": "Elm Road 5"}
    assert shop.check(SUITE).exit_code == 0


def test_a_redaction_takes_in_a_baseline_made_meanwhile(shop, project, meanwhile):
    unredacted = shop.suite(SUITE)
    project.suite(top="redact: [$.street]")
    meanwhile(lambda: shop.accept(unredacted, Acceptance(paths=("$.price",))))
    shop.upkeep.redact()
    assert (version(shop).action, b"Elm Road" in project.stored_bytes()) == ("accept", False)
    assert shop.upkeep.redact(dry_run=True)[0].responses == 0
    assert shop.check(SUITE).exit_code == 0


def test_bodies_that_were_stored_ahead_and_then_pruned_are_stored_again(
    shop, service, meanwhile, monkeypatch
):
    monkeypatch.setattr("dejaqa.history.contents._BODIES_AT_ONCE", 1)
    monkeypatch.setattr(database, "_TURN_SECONDS", 60)
    prices = iter(range(10, 20))
    service["/item"] = lambda call: {"cost": next(prices)}
    meanwhile(lambda: None, lambda: shop.upkeep.prune(timedelta(days=1)))
    assert shop.record(SUITE, sampling=Sampling(3, 0)).exit_code == 0
    assert shop.check(SUITE).exit_code == 0
