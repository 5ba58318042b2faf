"""`compare: shape` on a table that other people edit all day."""

import json
import random
import uuid

import pytest

from support.bodies import failing
from support.service import Reply


class Table:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.rows = [self._row(n) for n in range(25)]
        self.next_id = 25

    def _row(self, number):
        pick = self.random.choice
        paid = pick(
            [
                {"method": "card", "last4": str(self.random.randint(1000, 9999))},
                {"method": "bank", "iban": "XX1"},
            ]
        )
        return {
            "id": number,
            "ref": str(uuid.UUID(int=self.random.getrandbits(128))),
            "title": pick(["pen", "ink", "", "1984", "https://a.test"]),
            "status": pick(["open", "paid", "sent"]),
            "stock": self.random.randint(0, 99),
            "price": round(self.random.uniform(1, 99), pick([1, 2])),
            "tags": self.random.sample(["a", "b", "c"], self.random.randint(0, 3)),
            "owner": pick(
                [None, {"name": pick("xyz"), "since": f"20{self.random.randint(10, 29)}-01-02"}]
            ),
            "payment": paid,
            **pick([{}, {"note": pick(["hi", ""])}]),
        }

    def churn(self):
        for _ in range(self.random.randint(0, 6)):
            self.rows.append(self._row(self.next_id))
            self.next_id += 1
            edited = self.random.randrange(len(self.rows))
            self.rows[edited] = self._row(self.rows[edited]["id"])
        for _ in range(min(self.random.randint(0, 6), len(self.rows) - 5)):
            self.rows.pop(self.random.randrange(len(self.rows)))
        return json.loads(json.dumps({"total": len(self.rows), "rows": self.rows}))


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=pytest.mark.full) if n > 3 else n for n in range(20)]
)
def test_it_stays_green(seed):
    table = Table(seed)
    samples = [table.churn()] * 3
    for _ in range(25):
        assert failing(samples, table.churn(), shape=True) == []


@pytest.mark.parametrize(
    ("plant", "expected"),
    [
        (lambda row: row.pop("stock"), ("removed", "$.rows[*].stock")),
        (lambda row: row.update(stock="5"), ("type", "$.rows[*].stock")),
        (lambda row: row.update(stock=None), ("type", "$.rows[*].stock")),
        (lambda row: row.update(stock=5.0), ("precision", "$.rows[*].stock")),
        (lambda row: row.update(ref="17"), ("format", "$.rows[*].ref")),
        (lambda row: row.update(tags="a"), ("type", "$.rows[*].tags")),
        (lambda row: row.update(owner={"name": "x"}), ("removed", "$.rows[*].owner.since")),
        (
            lambda row: row.update(payment={"method": "card"}),
            ("removed", "$.rows[*].payment.last4"),
        ),
    ],
)
def test_a_structural_fault_in_one_row_is_caught(plant, expected):
    for seed in range(10):
        table = Table(seed)
        samples, new = [table.churn(), table.churn()], table.churn()
        plant(table.random.choice(new["rows"]))
        assert failing(samples, new, shape=True) == [expected]


def test_no_rows_at_all_is_not_a_pass():
    assert failing([Table(1).churn()], {"total": 0, "rows": []}, shape=True) == [
        ("members", "$.rows")
    ]


def test_over_http(project, service):
    table = Table(99)
    service["/item"] = lambda _: table.churn()
    project.suite(top="compare: shape")
    project.record()
    assert [project.check().code for _ in range(3)] == [0, 0, 0]
    broken = project.check(item=lambda _: {"rows": table.churn()["rows"]})
    assert broken.failing() == [("removed", "$.total")]


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        ("id,price\r\n1,2\r\n", "id\r\n1\r\n", [("removed", None)]),
        ("id;price\n1;2\n", '"price";"id";"tax"\n5;7;1\n8;9;1\n', []),
        ("1,pen\n2,ink\n", "2,ink\n", []),
    ],
)
def test_a_table_keeps_its_columns(project, service, old, new, kinds):
    service["/item"] = Reply(old, headers={"Content-Type": "text/csv"})
    project.suite("- {name: item, path: /item, compare: shape}")
    project.record()
    assert project.check(item=Reply(new, headers={"Content-Type": "text/csv"})).failing() == kinds
