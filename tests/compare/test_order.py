import pytest

from support.bodies import compare, failing, response

NAMES = ["ash", "Birch", "cedar", "Elm", "fir", "larch", "maple", "oak"]
PRICES = [7, 2, 9, 4, 8, 1, 6, 3]
TREES = [{"name": name, "price": price} for name, price in zip(NAMES, PRICES, strict=True)]
ORDER = [("order", "$.trees")]


def page(trees, query="", **envelope):
    return response({"trees": trees, **envelope}, url=f"http://old.test/trees{query}")


@pytest.mark.parametrize(
    ("size", "query", "envelope", "found"),
    [
        (8, "", {}, ORDER),
        (5, "", {}, []),
        (5, "?limit=10", {}, ORDER),
        (5, "", {"page": 1}, ORDER),
        (3, "?limit=10", {}, []),
        (2, "?sort=name", {}, ORDER),
        (2, "?order_id=5", {}, []),
    ],
)
def test_a_sorted_list_stays_sorted_where_that_was_no_accident(size, query, envelope, found):
    trees = TREES[:size]
    assert (
        failing([page(trees, query, **envelope)] * 2, page(trees[::-1], query, **envelope)) == found
    )


def test_the_finding_names_the_field():
    (finding,) = compare([page(TREES)] * 2, page(TREES[::-1])).findings
    assert finding.message == "it was sorted by name, ascending, and is now reversed"


def test_a_list_that_any_sample_showed_unsorted_may_be_shuffled():
    mixed = TREES[4:] + TREES[:4]
    assert failing([page(mixed)] * 2, page(TREES)) == []
    assert failing([page(mixed), page(TREES)], page(TREES[::-1])) == []


def test_members_with_equal_values_may_change_places():
    def ranked(*names):
        return page([{"name": n, "rank": at // 2} for at, n in enumerate(names)], "?sort=rank")

    assert failing([ranked(*"abcd")] * 2, ranked(*"badc")) == []


def test_a_changed_value_is_not_also_a_changed_order():
    renamed = [{"name": "yew", "price": 7}, *TREES[1:]]
    assert "order" not in dict(failing([page(TREES)] * 2, page(renamed)))


@pytest.mark.parametrize("shape", [False, True])
def test_a_feed_of_other_members_keeps_its_order(shape):
    def feed(start):
        return [{"id": n, "text": "hello"} for n in range(start + 10, start, -1)]

    samples = [page(feed(0)), page(feed(3))]
    assert failing(samples, page(feed(50)), shape=shape) == []
    assert failing(samples, page(feed(50)[::-1]), shape=shape) == ORDER


def test_an_accepted_order_is_the_one_that_is_due(project):
    project.start({"trees": TREES})
    assert project.check(item={"trees": TREES[::-1]}).failing() == ORDER
    assert project.accept("item", "--path", "$.trees").code == 0
    assert project.check().code == 0
    assert project.check(item={"trees": TREES}).failing() == ORDER
