"""A memory is known by its content or its source, where its id does not last."""

import json
from pathlib import Path

import pytest

from dejaqa import FaissIndex, evaluate
from support.recall import MEMORIES
from support.stores import OWNED, TEA, Store, outcome, rebuilt

GREEN = "I drink green tea"
NEW_IDS = pytest.mark.parametrize(
    "new_id",
    [
        {},
        {"new_id": lambda chance, at: f"{chance.getrandbits(96):x}"},
        {"new_id": lambda _, at: at},
    ],
    ids=["uuid", "hex", "serial"],
)
CHUNKS = [
    {"id": "c1", "text": "Refunds take five days", "source": "/srv/docs/refunds.md"},
    {"id": "c2", "text": "Refunds go to the card", "source": "/srv/docs/refunds.md"},
    {"id": "c3", "text": "Parcels take two days", "ref_doc_id": "shipping"},
    {"id": "c4", "text": "Salaries are secret", "ref_doc_id": "payroll"},
]


def unfiltered(rows, **shown):
    store = Store(rows, **shown)
    return lambda query, k: store.search(query, k)


@NEW_IDS
@pytest.mark.parametrize("label", [{}, {"relevant": GREEN}, {"relevant": "*green tea*"}], ids=str)
def test_a_rebuild_with_new_ids_passes_and_a_loss_in_it_fails(label, new_id):
    def run(rows, seed, baseline=None):
        search = unfiltered(rebuilt(rows, seed, **new_id))
        return evaluate(search, [{"text": "green tea", **label}], baseline=baseline, k=3)

    baseline = run(OWNED, 0).snapshot
    assert run(OWNED, 1, baseline).findings == []
    assert (outcome(run(OWNED, 2, baseline)), outcome(run(OWNED[1:], 3, baseline))) == (0, 1)


def test_ids_that_are_new_in_every_search_are_consistent():
    draws = iter(range(10_000))

    def search(query, k):
        return Store(rebuilt(OWNED, next(draws))).search(query, k)

    found = evaluate(search, [{"text": "green tea", "top": GREEN}], k=3, consistency="exact")
    assert (outcome(found), found.notes) == (0, [])


@pytest.mark.parametrize("shows", [("id", "text", "user"), ("id", "text"), ("text",)])
@pytest.mark.parametrize("has_ids", [True, False])
def test_two_users_may_have_the_same_memory(shows, has_ids):
    rows = [*OWNED, {"id": "b9", "text": GREEN, "user": "bob"}]
    store = Store(rebuilt(rows, 0, lambda chance, _: f"{chance.getrandbits(96):x}"), shows)
    asked = [
        {"text": "green tea", "filter": {"user": user}, "top": id_ if has_ids else GREEN}
        for user, id_ in (("ann", "a0"), ("bob", "b9"))
    ]
    listed = rows if has_ids else [{"text": row["text"], "user": row["user"]} for row in rows]
    evaluate(lambda query, k, user: store.of(user, query, k), asked, memories=listed).require_pass()


def test_a_label_that_is_a_lost_id_is_not_excused_by_its_content():
    asked = [{"text": "green tea", "relevant": "a0"}]
    baseline = evaluate(unfiltered(OWNED), asked).snapshot
    assert outcome(evaluate(unfiltered(rebuilt(OWNED, 1)), asked, baseline=baseline)) == 1


@pytest.mark.parametrize(
    ("met", "unmet"),
    [
        ({"top": "refunds.md"}, {"top": "shipping"}),
        ({"top": "refunds  take FIVE days."}, {"top": "Refunds take"}),
        ({"top": "*five days*"}, {"top": "*card*"}),
        ({"within": ["docs/refunds.md", "c1", "shipping"]}, {"within": "payroll"}),
        ({"order": ["refunds.md", "shipping"]}, {"order": ["shipping", "refunds.md"]}),
        ({"never": "payroll"}, {"never": "/srv/docs/refunds.md"}),
        ({"never": "Salaries are secret"}, {"never": "Parcels take two days"}),
        ({"top": "refunds.md", "never": "*secret*"}, {"top": "refunds.md", "never": "*card*"}),
    ],
)
def test_a_label_names_a_text_a_part_of_one_or_a_source(met, unmet):
    search = unfiltered(CHUNKS, shows=("id", "text", "score", "source", "ref_doc_id"))
    text = "refunds take five days to the card"
    codes = [outcome(evaluate(search, [{"text": text, **one}], k=3)) for one in (met, unmet)]
    assert codes == [0, 1]


def test_a_document_that_is_chunked_anew_keeps_its_label_and_a_lost_one_is_absent():
    asked = [{"text": "refunds", "relevant": ["refunds.md", "shipping"]}]
    baseline = evaluate(FaissIndex(CHUNKS), asked).snapshot
    whole = CHUNKS[0] | {"id": "new", "text": "Refunds take five days, and go to the card"}
    evaluate(FaissIndex([whole, *CHUNKS[2:]]), asked, baseline=baseline).require_pass()
    found = evaluate(FaissIndex(CHUNKS[2:]), asked, baseline=baseline)
    assert [finding.message.split(":")[0] for finding in found.findings] == [
        "refunds.md",
        "absent from the index",
    ]


@pytest.mark.parametrize(
    ("label", "said"),
    [("Keeps wasps", "write it under `gone`"), ("bees", 'write "*bees*"'), ("b2", "`gone`")],
)
def test_never_has_not_passed_if_its_label_names_nothing(label, said):
    found = evaluate(unfiltered(rebuilt(OWNED, 0)), [{"text": TEA, "never": label}], k=3)
    assert outcome(found) == 3
    assert said in found.as_result("").error


def test_a_deleted_memory_stays_gone():
    index = FaissIndex(MEMORIES)
    asked = [{"text": "cilantro", "never": "m6"}, {"text": "soap", "gone": MEMORIES["m6"]}]
    assert sum(finding.fails() for finding in evaluate(index, asked).findings) == 2
    index.delete(["m6"])
    found = evaluate(index, asked)
    assert (outcome(found), "m6" in found.notes[0]) == (0, True)
    assert outcome(evaluate(lambda query: ["m6"], asked[1:])) == 3


def test_a_table_holds_labels_that_are_texts():
    rows = {"dog": MEMORIES["m3"], "herb": MEMORIES["m6"], "tea": MEMORIES["m2"]}
    cells = [f'"{rows["herb"]}"', "herb tea", f"{rows['dog']} | tea"]
    Path("q.csv").write_text(
        "text,relevant\n" + "".join(f"q{n},{c}\n" for n, c in enumerate(cells))
    )
    assert evaluate(FaissIndex(rows), Path("q.csv")).metrics["recall@10"] == 1


def test_a_snapshot_that_knows_only_ids_compares_by_them():
    asked = [{"text": "green tea", "relevant": "a0"}, {"text": "dog", "relevant": "Has a dog"}]
    snapshot = json.loads(evaluate(unfiltered(OWNED), asked).snapshot)
    del snapshot["contents"]
    evaluate(unfiltered(OWNED), asked, baseline=json.dumps(snapshot)).require_pass()
    assert outcome(evaluate(unfiltered(OWNED[1:]), asked, baseline=json.dumps(snapshot))) == 1


def test_a_memory_that_fell_out_of_sight_is_not_called_absent_for_its_new_id():
    rows = [{"id": f"n{n}", "text": f"tea {n}"} for n in range(3)]
    baseline = evaluate(FaissIndex(rebuilt(rows, 0)), ["tea 0"], k=1).snapshot
    crowd = [{"id": "", "text": f"{n} 0 tea 0"} for n in range(45)]
    index = FaissIndex(rebuilt(rows + crowd, 1), lambda texts: [[len(t) > 5, 1] for t in texts])
    index.embedder.embed_queries = lambda texts: [[1, 1]] * len(texts)
    found = evaluate(index, ["tea 0"], baseline=baseline, k=1)
    assert outcome(found) == 1
    assert not any("absent" in finding.message for finding in found.findings)


@pytest.mark.parametrize("crowd", [0, 60])
@pytest.mark.parametrize("label", ["Has a dog", "*a dog*", "a3"])
def test_a_memory_that_only_ranks_low_is_not_gone(label, crowd):
    others = [{"id": f"n{n}", "text": f"tea {n}", "user": "ann"} for n in range(crowd)]
    of_bob = {"id": "b9", "text": "Has a dog", "user": "bob"}
    asked = [{"text": TEA, "filter": {"user": "ann"}, "gone": label}]

    def run(rows):
        store, listed = Store([*rows, *others, of_bob]), [*rows, of_bob] * (label == "a3")
        return evaluate(
            lambda query, k, user: store.of(user, query, k), asked, memories=listed, k=1
        )

    with pytest.raises(AssertionError, match='a3 "Has a dog" must be gone'):
        run(OWNED).require_pass()
    run(OWNED[:3]).require_pass()


@pytest.mark.parametrize(
    ("shown", "code"),
    [
        (lambda text: "", 1),
        (lambda text: {GREEN: "Keeps bees", "Keeps bees": GREEN}.get(text, text), 1),
        (lambda text: None, 0),
        (lambda text: text[:9], 0),
        (lambda text: f"Note: {text}", 0),
    ],
    ids=["empty", "swapped", "absent", "cut", "added to"],
)
def test_the_right_id_with_the_wrong_text_fails(shown, code):
    def search(query, k):
        return [hit | {"text": shown(hit["text"])} for hit in Store(OWNED).search(query, k)]

    found = evaluate(search, [{"text": "green tea", "top": "a0"}], memories=OWNED, k=3)
    assert outcome(found) == code
    assert all("came back with an empty text or" in one.message for one in found.findings)


@pytest.mark.parametrize(("user", "code"), [("ann", 0), ("bob", 1)])
def test_a_retriever_may_drop_a_memorys_exact_copy(user, code):
    rows = [*OWNED, {"id": "copy", "text": GREEN, "user": user}]

    def search(query, k):
        return list({hit["text"]: hit for hit in Store(rows).search(query, k)}.values())

    assert outcome(evaluate(search, memories=rows, k=3)) == code
