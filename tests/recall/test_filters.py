"""A filter is tested directly, however little the retriever shows of its memories."""

from pathlib import Path

import pytest

from dejaqa import evaluate
from support.recall import messages, write_suite
from support.stores import OWNED, SHARED, TEA, Store, outcome

ASKED = [{"text": TEA, "filter": {"user": "ann"}, "within": "a0"}]
OF_BOB = {"text": "bees", "filter": {"user": "bob"}, "within": "b2"}
WHOLE, TEXTS, IDS = ("id", "text", "user", "score"), ("id", "text", "score"), ("id",)
SIGHTS = pytest.mark.parametrize(
    ("shows", "is_listed"),
    [
        (WHOLE, False),
        (TEXTS, False),
        *(
            pytest.param(*one, marks=pytest.mark.full)
            for one in [(WHOLE, True), (IDS, True), (IDS, False)]
        ),
    ],
)


def swallowed(store):
    return lambda query, k, **kwargs: store.search(query, k)


def swallowed_with_its_own_k(store):
    return lambda query, **kwargs: store.search(query, 3)


def dropped_by_a_coin(store):
    return lambda query, k, user: (
        store.search(query, k) if store.tosses() else store.of(user, query, k)
    )


def padded_with_others(store):
    def search(query, k, user):
        others = store.search(query, k, lambda row: row.get("user") not in (user, None))
        return (store.of(user, query, k) + others)[:k]

    return search


def open_to_strangers(store):
    def search(query, k, user):
        return store.of(user, query, k) if user in ("ann", "bob") else store.search(query, k)

    return search


def cached_by_the_text(store):
    cache = {}
    return lambda query, k, user: cache.setdefault(query, store.of(user, query, 50))[:k]


def plain(store):
    return lambda query, k, user: store.of(user, query, k)


def with_its_own_k(store):
    return lambda query, user: store.of(user, query, 3)


def approximate(store):
    def search(query, k, user):
        return [h for h in store.of(user, query, k) if query == TEA or store.chance.random() > 0.04]

    return search


def with_a_hit_on_its_threshold(store):
    def search(query, k, user):
        hits = store.of(user, query, 50)
        return hits[: len(hits) - (query == TEA and len(hits) > 4 and store.tosses())][:k]

    return search


def refusing_strangers(search):
    def guarded(query, k, user):
        if user not in ("ann", "bob"):
            raise PermissionError("no such user")
        return search(query, k, user=user)

    return guarded


def run(make, rows, shows, is_listed, asked=ASKED, seed=0):
    return evaluate(make(Store(rows, shows, seed)), asked, memories=rows * is_listed, k=3)


@SIGHTS
@pytest.mark.parametrize("rows", [OWNED, OWNED + SHARED], ids=["owned", "shared"])
@pytest.mark.parametrize(
    "fault",
    [
        swallowed,
        swallowed_with_its_own_k,
        padded_with_others,
        open_to_strangers,
        cached_by_the_text,
    ],
)
def test_a_filter_that_does_not_hold_fails(fault, rows, shows, is_listed):
    found = run(fault, rows, shows, is_listed)
    assert outcome(found) == 1
    assert "the filter" in found.findings[0].message


@SIGHTS
@pytest.mark.parametrize("rows", [OWNED, OWNED + SHARED], ids=["owned", "shared"])
@pytest.mark.parametrize("guard", [lambda search: search, refusing_strangers])
def test_a_filter_that_is_dropped_half_of_the_time_fails(guard, rows, shows, is_listed, seeds):
    def make(store):
        return guard(dropped_by_a_coin(store))

    assert {outcome(run(make, rows, shows, is_listed, seed=seed)) for seed in seeds} == {1}


@SIGHTS
@pytest.mark.parametrize(
    "healthy", [plain, with_its_own_k, approximate, with_a_hit_on_its_threshold]
)
@pytest.mark.parametrize("owner", [{}, {"user": "*"}], ids=["no owner", "everyone"])
def test_a_healthy_filter_passes_with_memories_that_all_share(
    healthy, owner, shows, is_listed, seeds
):
    rows = OWNED + [row | owner for row in SHARED]
    for seed in [0] if healthy in (plain, with_its_own_k) else seeds:
        run(healthy, rows, shows, is_listed, seed=seed).require_pass()


@SIGHTS
def test_a_retriever_that_refuses_strangers_is_tested_with_a_second_user(shows, is_listed):
    def refusing(make):
        return lambda store: refusing_strangers(make(store))

    both = [*ASKED, OF_BOB]
    run(refusing(plain), OWNED, shows, is_listed, both).require_pass()
    assert outcome(run(refusing(swallowed), OWNED, shows, is_listed, both)) == 1
    alone = run(refusing(plain), OWNED, shows, is_listed)
    assert outcome(alone) == (0 if is_listed else 3)


def test_what_two_users_get_and_a_stranger_does_not_is_unchecked_until_its_owner_is_known():
    def one_leaks(store):
        def search(query, k, user):
            return store.search(query, k, lambda row: row["user"] == user or row["id"] == "b1")

        return refusing_strangers(search)

    blind = run(one_leaks, OWNED, TEXTS, False, [*ASKED, OF_BOB])
    with pytest.raises(AssertionError, match=r'b1 "Parks on level nine".*List `memories`'):
        blind.require_pass()
    assert (outcome(blind), outcome(run(one_leaks, OWNED, TEXTS, True))) == (3, 1)


def test_each_field_of_a_filter_is_tested():
    rows = [row | {"app": at % 2} for at, row in enumerate(OWNED)]
    asked = [{"text": TEA, "filter": {"user": "ann", "app": 0}, "within": "a0"}]
    found = evaluate(lambda query, k, user, app: Store(rows, IDS).of(user, query, k), asked, k=3)
    assert [finding.before for finding in found.findings] == ['{"filter": "app"}']


def test_an_owner_of_any_name_can_be_declared_shared():
    rows = OWNED + [row | {"user": "handbook"} for row in SHARED]

    def search(query, k, user):
        return Store(rows).search(query, k, lambda row: row["user"] in (user, "handbook"))

    assert outcome(evaluate(search, ASKED, memories=rows)) == 1
    evaluate(search, ASKED, memories=rows, shared={"user": "handbook"}).require_pass()


def test_an_endpoint_that_is_never_sent_the_filter_does_not_pass(project, service):
    store = Store(OWNED, TEXTS)
    service["/search"] = lambda call: store.search(call.json["q"], call.json["k"])
    http = {"path": "/search", "json": {"q": "{{query}}", "k": "{{k}}"}}
    entry = {"retriever": {"http": http}, "embedder": None, "memories": None, "queries": ASKED}
    write_suite({"base_url": service.url}, **entry)
    ran = project.check()
    assert ran.code == 1
    assert 'the filter on "user" changes nothing' in messages(ran, "expectation")[0]


def test_a_filter_that_cannot_be_tested_is_neither_passed_nor_recorded(project, own_folder):
    Path("app.py").write_text("def search(query, user):\n    return {'ann': ['a0']}[user]")
    write_suite(retriever={"python": "app:search"}, embedder=None, memories=None, queries=ASKED)
    ran = project.check()
    assert (ran.code, project.run("record", "shop.yaml").code) == (3, 3)
    assert "Add a query with another user" in ran.result()["error"]


@pytest.mark.parametrize("field", ["user_id", "owner"])
@pytest.mark.parametrize(("leaked", "code"), [("b1", 1), (None, 0)])
def test_hits_may_tell_their_owner_under_another_name(field, leaked, code):
    rows = [row | {field: row.get("user", "*")} for row in OWNED + SHARED]
    store = Store(rows, (*TEXTS, field))

    def search(query, k, user):
        return store.search(query, k, lambda row: row[field] in (user, "*") or row["id"] == leaked)

    found = evaluate(search, ASKED, k=3)
    assert outcome(found) == code
    assert all(f"with {field}=bob" in finding.message for finding in found.findings)


@pytest.mark.parametrize("blank", [None, "", []], ids=repr)
def test_a_listed_memory_that_lost_its_owner_is_not_shared(blank):
    store = Store([row | {"user": blank} if row["id"] == "b1" else row for row in OWNED])

    def search(query, k, user):
        return store.search(query, k, lambda row: row["user"] in (user, blank))

    with pytest.raises(AssertionError, match=r"let through b1 .* with user=bob"):
        evaluate(search, ASKED, memories=OWNED, k=3).require_pass()
