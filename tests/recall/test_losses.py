"""Losses that an average, a sample or a single look would hide."""

import itertools
import random
from functools import partial
from pathlib import Path

import pytest

from dejaqa import FaissIndex, evaluate
from dejaqa.errors import UsageError
from dejaqa.recall import observation
from support.recall import MEMORIES
from support.stores import OWNED, TEA, Store, outcome

OTHERS = [f"other{n}" for n in range(12)]


def ranked(ranks):
    """The rank of "right" for each query: 0 leaves it out, and None gives no hit at all."""

    def search(query):
        rank = ranks[int(query)]
        return (
            []
            if rank is None
            else [*OTHERS[: rank - 1], "right", *OTHERS[rank - 1 :]]
            if rank
            else OTHERS
        )

    return search


def judged(before, after, labelled=True, **settings):
    asked = [{"text": str(n), "relevant": ["right"] * labelled} for n in range(len(before))]
    baseline = evaluate(ranked(before), asked, consistency="off").snapshot
    return evaluate(ranked(after), asked, baseline=baseline, consistency="off", **settings)


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize(
    ("lost", "total"),
    [
        ([0, 0], 100),
        pytest.param([0] * 29, 1000, marks=pytest.mark.full),
        ([13, 13], 100),
        ([None], 100),
        pytest.param([8] * 9, 320, marks=pytest.mark.full),
    ],
)
def test_a_few_lost_queries_fail_while_none_improves(lost, total, labelled):
    found = judged([1] * total, lost + [1] * (total - len(lost)), labelled)
    assert (outcome(found), sum(f.fails() for f in found.findings)) == (1, len(lost))


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ([2, 3], [0, 0], 1),
        pytest.param([1] * 14 + [0] + [1] * 400, [0] * 14 + [1] * 401, 1, marks=pytest.mark.full),
        ([1, 1, 0], [0, 0, 1], 0),
        ([10, 10, 10], [11, 11, 11], 0),
        ([1, 1] + [2] * 60, [0, 0] + [1] * 60, 0),
    ],
)
def test_losses_are_weighed_against_gains(before, after, code):
    assert outcome(judged(before + [1] * 100, after + [1] * 100)) == code


def test_two_lost_queries_are_chance_where_other_hits_come_and_go_too():
    def search(query, is_new=True, churns=True):
        hits = ["right", *OTHERS]
        if is_new and int(query) < 2:
            return OTHERS
        # Every tenth query misses one neighbour, and the build decides which.
        return [h for h in hits if not (churns and int(query) % 10 == 5 and h == OTHERS[is_new])]

    asked = [{"text": str(n), "relevant": "right"} for n in range(100)]
    for churns, code in ((True, 0), (False, 1)):
        old, new = (partial(search, is_new=is_new, churns=churns) for is_new in (False, True))
        baseline = evaluate(old, asked, consistency="off").snapshot
        assert outcome(evaluate(new, asked, baseline=baseline, consistency="off")) == code


def test_a_raised_min_effect_allows_that_share_of_losses():
    assert outcome(judged([1] * 100, [0, 0] + [1] * 98, min_effect=0.05)) == 0


def test_compare_fails_two_lost_queries_in_a_hundred(project):
    Path("qrels").write_text("".join(f"{n} 0 right 1\n" for n in range(100)))
    for name, ranks in (("old", [1] * 100), ("new", [0, 0] + [1] * 98)):
        hits = [(n, at, id_) for n in range(100) for at, id_ in enumerate(ranked(ranks)(n)[:10])]
        Path(name).write_text("".join(f"{n} Q0 {id_} {at} {-at} x\n" for n, at, id_ in hits))
    assert project.run("recall", "compare", "qrels", "old", "new").code == 1
    assert project.run("recall", "compare", "qrels", "new", "old").code == 0


@pytest.mark.parametrize("label", [{"top": "right"}, {"relevant": "right"}, {}], ids=str)
@pytest.mark.parametrize("rank", [0, None, 8])
@pytest.mark.parametrize("total", [1, 30])
def test_one_query_that_is_wrong_half_of_the_time_fails(total, rank, label, seeds):
    asked = [{"text": str(n), **label} for n in range(total)]
    baseline = evaluate(ranked([1] * total), asked).snapshot
    for chance in map(random.Random, seeds):

        def search(query, chance=chance):
            return ranked([chance.choice([1, rank])] + [1] * total)(query)

        assert outcome(evaluate(search, asked, baseline=baseline)) == 1


@pytest.mark.parametrize("labelled", [True, False])
def test_an_index_that_misses_a_hit_now_and_then_passes(labelled, seeds):
    rows = [{"id": f"n{n}", "text": f"note{n} of{n % 7} in{n % 5}"} for n in range(20)]
    asked = [{"text": f"note{n} of{n % 7}", "relevant": [f"n{n}"] * labelled} for n in range(20)]
    for seed in seeds:
        store = Store(rows, seed=seed)

        def search(query, k, store=store):
            return store.search(query, k, lambda _: store.chance.random() > 0.02)

        baseline = evaluate(search, asked, memories=rows).snapshot
        evaluate(search, asked, memories=rows, baseline=baseline).require_pass()


@pytest.mark.parametrize("expected", [{"never": "m6"}, {"nothing": True}, {"max_score": 0.5}])
def test_a_retriever_that_returns_nothing_at_all_has_not_passed(expected):
    for empty in (FaissIndex(), lambda query: []):
        found = evaluate(empty, [{"text": "cilantro", **expected}])
        assert outcome(found) == 3
        assert "no search returned anything" in found.as_result("").error


def test_nothing_passes_where_the_retriever_is_seen_to_hold_something():
    def search(query):
        return [id_ for id_, text in MEMORIES.items() if query in text]

    nothing = {"text": "quartz", "nothing": True}
    evaluate(search, [nothing], memories=MEMORIES).require_pass()
    evaluate(search, [nothing, {"text": "cilantro", "top": "m6"}]).require_pass()


NOTES = {f"n{n}": f"note {n}" for n in range(3000)}


def all_but_one(query):
    return [query.replace("note ", "n")] * (query != "note 1501")


def test_one_unreachable_memory_in_three_thousand_fails():
    message = evaluate(all_but_one, memories=NOTES).findings[0].message
    assert message == '1 of 3000 memories is not found by its own text: n1501 "note 1501"'


def test_a_sample_passes_only_if_it_was_asked_for(monkeypatch):
    monkeypatch.setattr(observation, "MOST_LOOKUPS", 100)
    assert "only 100 of 3000" in evaluate(all_but_one, memories=NOTES).as_result("").error
    assert outcome(evaluate(all_but_one, memories=NOTES, own_text=100)) == 0


def test_a_memory_that_only_one_of_two_replicas_has_fails(seeds):
    for seed in seeds:
        whole, short = Store(OWNED, seed=seed), Store(OWNED[:-1])

        def search(query, k, whole=whole, short=short):
            return (whole if whole.tosses() else short).search(query, k)

        assert outcome(evaluate(search, [{"text": TEA, "within": "a0"}], memories=OWNED, k=3)) == 1


def test_a_query_whose_lower_hits_go_half_of_the_time_fails(seeds):
    for chance in map(random.Random, seeds):

        def search(query, chance=chance):
            return OTHERS[: chance.choice([7, 10])]

        assert outcome(evaluate(search, [{"text": "a", "top": "other0"}])) == 1


@pytest.mark.parametrize(("expected", "code"), [({"top": "a"}, 0), ({"never": "b"}, 1)])
def test_one_slip_in_a_further_search_is_excused_unless_it_is_a_leak(expected, code):
    calls = itertools.count()

    def search(query):
        return ["b" if next(calls) == 3 else "a", *OTHERS]

    asked = [{"text": "q", "within": "other0", **expected}]
    assert outcome(evaluate(search, asked, min_overlap=0.5)) == code


def test_a_miss_in_the_very_first_search_is_jitter():
    calls = itertools.count()
    found = evaluate(
        lambda query: OTHERS[:1] + OTHERS[1 + (next(calls) == 0) :],
        [{"text": "a", "top": "other0"}],
        k=3,
    )
    assert (outcome(found), found.notes[0].startswith("Jitter")) == (0, True)


def test_a_memory_that_no_allowed_search_could_reach_is_unchecked():
    rows = [*OWNED, {"id": "x", "text": "An agent's own note"}]

    def search(query, k, user):
        return Store(OWNED).of(user, query, k)

    found = evaluate(
        search, [{"text": TEA, "filter": {"user": "ann"}, "within": "a0"}], memories=rows
    )
    assert (outcome(found), "lack a filter's field: x" in found.error) == (3, True)


def test_evaluate_takes_a_suites_settings():
    asked = [{"text": "cilantro soap tea", "within": "m2"}]
    assert [outcome(evaluate(FaissIndex(MEMORIES), asked, k=k)) for k in (1, 2)] == [1, 0]
    with pytest.raises(UsageError, match='Did you mean "threshold"'):
        evaluate(FaissIndex(MEMORIES), asked, treshold=1)
