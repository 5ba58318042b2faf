"""Tables as spreadsheets save them."""

import csv
import json
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare.values import dump
from dejaqa.errors import SuiteError
from dejaqa.suite.editor import add_rule
from dejaqa.suite.loader import load_suite, parse_suite

PUT = "{name: u, method: PUT, path: '/u/{{id}}', json: ['{{unit_price}}'], each: rows.csv%s}"
CLEAN = [("u[7]", "12.50"), ("u[8]", "1200")]


def rows(text, more=""):
    Path("rows.csv").write_text(text, encoding="utf-8", errors="replace")
    suite = parse_suite(f"requests: [{PUT % more}]", Path("shop.yaml"))
    return [(row.name, dump(row.variables["unit_price"])) for row in suite.requests]


@pytest.mark.parametrize(
    "text",
    [
        "id,unit_price\n7,12.50\n8,1200",
        "id;unit_price\n7;12,50\n8;1.200",
        'id,unit_price\n7,"12,50"\n8,1200',
        'id,unit_price\n7,12.50\n8,"1,200"',
        "id\tunit_price\n7\t12,50\n8\t1\u202f200",
        "id;unit_price\n7;12.50\n8;1'200",
        "id,unit_price\n7,\uff11\uff12\uff0e\uff15\uff10\n8,1200",
        "id , unit_price \n7 ,12.50\u00a0\n\n,\n 8,1200 \n",
        "id,unit_price\n7.0,12.50\n8.0,1200",
        "unit_price,id\n12.50,7\n1200,8",
        "note,unit_price,id\na,12.50,7\nb,1200,8",
        "ID\n\nID,UNIT PRICE\n7,12.50\n8,1200",
        "Prices; by id\nId;Unit-Price\n7;12,50\n8;1200\nSumme;1.212,50\n\nQuelle: Lager",
        "id,unit_price\n7,12.50\nSubtotal,12.50\n8,1200\nTotal",
        "id,unit_price,note\n7,12.50,a\n8,1200,b\nTOTAL:,1212.50,\n",
        "unit_price,id,note\n12.50,7,a\n1200,8,b\n1212.50,,Total",
        "note,id,unit_price\na,7,12.50\nb,8,1200\ntotal,,1212.5",
    ],
)
def test_a_saved_table_gives_the_clean_rows(text):
    assert rows(text) == CLEAN


@pytest.mark.parametrize(
    ("cells", "sent"),
    [
        (["1.250", "2.500"], ["1.250", "2.500"]),
        (["tea", "1,5"], ['"tea"', '"1,5"']),
        (["1,2", "1,2,3"], ['"1,2"', '"1,2,3"']),
        (["192.168.100.200", "1.10.2"], ['"192.168.100.200"', '"1.10.2"']),
        (['="007"', "'8"], ['"007"', '"8"']),
        (["12,50", "n/a"], ["12.50", '"n/a"']),
        (["1,23,456.5", "\u22121"], ["123456.5", "-1"]),
        (["Total", ""], ['"Total"', '""']),
    ],
)
def test_a_column_says_what_its_cells_are(cells, sent):
    quoted = [cell.replace('"', '""') for cell in cells]
    assert [value for _, value in rows('id,unit_price\n7,"{}"\n8,"{}"'.format(*quoted))] == sent


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id;unit_price\n7;1.200", 'rows.csv:2: "1.200" under "unit_price" may be 1200 or 1.200'),
        ("id,unit_price\n7,5\n8,1.200", "may be 1200 or 1.200"),
        ('id,unit_price\n7,"1,200"', "may be 1200 or 1.200"),
        ('id,unit_price\n7,"1,2"', "text such as a list"),
        ("id,unit_price\n7,555 123 456", "text such as a list"),
        ("id;unit_price\n7;1,50\n8;2.50", 'no number where "," is the decimal mark'),
        ("id;unit_price\n7;12,50 €", "an amount with a sign or unit"),
        ("id,unit_price\n7,01/02/2031", "a date in a local spelling"),
        ("id,unit_price\n7,1.23457E+11", "saved rounded"),
        ("id,unit_price\n7,#REF!", "the error of a formula"),
        ("id,unit_price\n7,1\n ,2", 'rows.csv:3: "id" is empty'),
        ("id,unit_price\nann,1\nbob,2\nTotal,9", 'rows.csv:4: "Total" may be a row of totals'),
        ("note,id,unit_price\na,1,5\nb,2,5\nTotal,3,5", "may be a row of totals"),
        ("Prices\nid,cost\n7,1", 'rows.csv:2: no column is headed "unit_price"'),
    ],
)
def test_a_doubt_is_named(text, message):
    with pytest.raises(SuiteError) as raised:
        rows(text)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("cells", "sent"),
    [("decimal_comma", "1.200"), ("decimal_point", "1200"), ("{unit_price: as_typed}", '"1,200"')],
)
def test_the_request_settles_a_doubt(cells, sent):
    assert rows("id;unit_price\n7;1,200", f", cells: {cells}") == [("u[7]", sent)]


def test_other_columns_show_the_decimal_mark_and_total_may_be_data():
    assert rows("id;unit_price;tax\ntotal;1.200;0,19\nsum;5;0,07") == [
        ("u[total]", "1200"),
        ("u[sum]", "5"),
    ]


@pytest.mark.parametrize(
    "request_",
    [
        "method: DELETE, path: '/u/{{id}}.json', each: [{id: ''}]",
        "method: DELETE, path: /u, query: {id: '{{id}}'}, each: {id: [1, ' ']}",
    ],
)
def test_no_empty_value_sends_a_write_to_the_collection(project, service, request_):
    project.suite(f"- {{name: u, {request_}}}")
    assert ('"id" is empty' in project.check().err, service.calls) == (True, [])


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([(".", ""), (".", ","), (".", "'"), (",", ""), (",", "."), (",", "\u00a0")]),
    st.sampled_from(",;\t|"),
    st.permutations(range(3)),
)
def test_amounts_in_any_spelling_and_column_order_are_read_right(cents, marks, delimiter, order):
    amounts = [Decimal(n).scaleb(-2) for n in cents]
    spelled = [f"{a:,}".translate({ord("."): marks[0], ord(","): marks[1]}) for a in amounts]
    table = [("ID", "Unit Price", "Note"), *((f"k{n}", s, "x") for n, s in enumerate(spelled))]
    with Path("saved.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([row[n] for n in order] for row in table)
    found = rows(Path("saved.csv").read_text(encoding="utf-8"))
    assert found == [(f"u[k{n}]", str(amount)) for n, amount in enumerate(amounts)]


@given(
    st.lists(
        st.sampled_from([*',,;;\n\n\r\t" .-127\0', "Total", "200", "id", "# ", "€", "\u200b"]),
        max_size=30,
    ),
    st.sampled_from(["id,unit_price\n", "unit_price;x;id\n1;2;3\n", ""]),
)
def test_any_text_gives_rows_or_an_error_of_the_suite(pieces, heading):
    try:
        assert rows(heading + "".join(pieces))
    except SuiteError as error:
        assert str(error).startswith("shop.yaml:1: ")


@pytest.fixture
def cities(project, service):
    """Recorded under the first column, as release 0.1 names the rows of a file."""
    service["/7"], service["/8"] = {"a": 7}, {"a": 8}
    project.suite("- {name: u, path: '/{{id}}', each: [{city: Oslo, id: 7}, {city: Rom, id: 8}]}")
    project.record("--samples", "1")
    project.suite("- {name: u, path: '/{{id}}', each: rows.csv}")
    Path("rows.csv").write_text("city,id\nOslo,7\nRom,8")
    return project


@pytest.mark.parametrize("text", ["city,id\nOslo,7\nRom,8", "id,city\n7,Oslo\n8,Rom"])
def test_rows_keep_the_names_of_their_baselines(cities, service, text):
    cities.run("baseline", "export", "kept")
    Path("rows.csv").write_text(text)
    service["/8"] = {"a": 9}
    verdicts = {"u[Oslo]": "pass", "u[Rom]": "regressed"}
    assert cities.check().verdicts == verdicts
    assert cities.check("--baselines", "kept", "--store", "fresh").verdicts == verdicts
    assert cities.accept("--all").code == 0
    assert cities.check("--only", "u[8]").verdicts == {"u[Rom]": "pass"}
    add_rule(Path("shop.yaml"), "u[Rom]", "ignore", "$.a")
    assert load_suite(Path("shop.yaml")).requests[0].ignore == ["$.a"]


def test_a_repeat_as_another_user_is_named_after_its_row(cities):
    cities.suite("- {name: u, path: '/{{id}}', each: rows.csv, also_as: none}")
    assert list(cities.check().verdicts)[:2] == ["u[Oslo]", "u[Oslo] as stranger"]


def test_pytest_fails_a_row_that_the_store_knows_by_another_name(cities, service):
    service["/8"] = {"a": 9}
    options = ["-p", "no:cacheprovider", "--junitxml", "out.xml", "--rootdir", "."]
    assert pytest.main(["shop.yaml", "-k", "8", *options]) == pytest.ExitCode.TESTS_FAILED
    assert "8 -&gt; 9" in Path("out.xml").read_text()


def test_a_column_that_has_those_names_by_chance_takes_no_baselines(project):
    project.suite("- {name: u, path: '/{{id}}', each: rows.csv}")
    Path("rows.csv").write_text("id,rank\n1,2\n2,1")
    project.record("--samples", "1")
    Path("rows.csv").write_text("rank,id\n2,1\n1,2")
    assert [r["url"][-1] for r in project.check("--only", "u[1]").json["results"]] == ["1"]
    Path("rows.csv").write_text("id,rank\n10,1\n11,2")
    assert project.check().verdicts == {"u[10]": "new", "u[11]": "new"}


def test_a_stored_name_that_two_rows_would_share_is_refused(cities):
    Path("rows.csv").write_text("city,id\nOslo,7\nOslo,9")
    assert 'now gives "u[Oslo]" twice' in cities.check().err


@pytest.mark.parametrize("indent", [None, "\t"])
def test_a_json_suite_with_an_escaped_emoji(indent):
    suite = {"requests": [{"name": "\\🌿", "path": "/", "json": {"🌿": r"\ud83c\udf3f"}}]}
    (request,) = parse_suite(json.dumps(suite, indent=indent), Path("a.json")).requests
    assert (request.name, request.json_body) == ("\\🌿", suite["requests"][0]["json"])


def test_a_yaml_suite_with_an_escaped_emoji_is_read_and_edited():
    file = Path("a.yaml")
    file.write_text(r"""requests: [{name: "\ud83c\udf3f", path: /, body: '\ud83c\udf3f'}]""")
    add_rule(file, "🌿", "ignore", "$.a")
    (request,) = load_suite(file).requests
    assert (request.body, request.ignore) == (r"\ud83c\udf3f", ["$.a"])
    with pytest.raises(SuiteError, match="half of an escaped emoji"):
        parse_suite(r'requests: [{name: "\ud83c", path: /}]', file)
