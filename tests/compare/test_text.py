from dataclasses import replace

from dejaqa.compare.acceptance import accept
from dejaqa.compare.baseline import make_variants
from dejaqa.compare.judge import judge
from dejaqa.compare.rules import Rules
from support.bodies import UUID_A, UUID_B, compare, failing, response

CHANGED = [("value", None)]


def text(*lines):
    return response("\n".join(lines), media="text/plain")


def test_a_line_diff():
    (finding,) = compare([text("a", "b", "c", "d")], text("a", "B", "c", "d", "e")).findings
    assert finding.detail.splitlines() == ["@@ line 2", "- b", "+ B", "@@ line 5", "+ e"]


def test_noise_in_a_line_does_not_mute_the_rest_of_it():
    samples = [text("<h1>Shop</h1>", f'<p id="{nonce}">Total 5</p>') for nonce in ("x1", "y2")]
    assert failing(samples, text("<h1>Shop</h1>", '<p id="z3">Total 5</p>')) == []
    assert failing(samples, text("<h1>Shop</h1>", '<p id="z3">Total 6</p>')) == CHANGED
    assert failing(samples, text("<h1>Shop</h1>")) == CHANGED


def test_recognised_noise_in_text():
    assert failing([text(f"job {UUID_A} done")], text(f"job {UUID_B} done")) == []


def test_lines_that_came_and_went_may_do_so():
    samples = [text("jobs:", "job 1 ok"), text("jobs:", "job 1 ok", "job 2 ok")]
    assert failing(samples, text("jobs:", "job 7 ok", "job 8 ok", "job 9 ok")) == []
    assert failing(samples, text("jobs:", "job 1 ok", "job 2 crashed")) == CHANGED


def test_an_accept_keeps_the_noise_of_a_text():
    variants = make_variants([text("v1", f"hits {n}") for n in (1, 2)])
    variants = accept(variants, text("v2", "hits 3"), Rules()).variants
    assert judge(variants, text("v2", "hits 4"), Rules()).findings == []
    assert not judge(variants, text("v1", "hits 4"), Rules()).is_clean


def test_an_emptied_text_fails_even_under_shape():
    assert failing([text("ok")], text(""), shape=True) == [("format", None)]


def test_binary_bodies_go_by_hash():
    old, new = (replace(response(f"sha256:{n}", media="image/png"), binary=True) for n in "ab")
    assert failing([old], old) == []
    assert failing([old], new) == CHANGED


def test_swapped_columns_are_a_change():
    assert failing([text("ann, bob, paid, card")], text("bob, ann, paid, card")) == CHANGED


def test_an_xml_element_may_go_from_one_to_several_and_back():
    def order(*lines):
        body = "".join(f"<line><sku>{sku}</sku></line>" for sku in lines)
        return response(f"<order>{body}</order>", media="application/xml")

    for old, new in (("a", "ab"), ("ab", "a")):
        assert failing([order(*old)] * 2, order(*new), shape=True) == []
        assert failing([order(*old)] * 2, order(*new)) == [("members", "$.order.line")]
    lacking = response(
        "<order><line><n>1</n></line><line><n>2</n></line></order>", media="application/xml"
    )
    assert failing([order("a")] * 2, lacking, shape=True) == [("removed", "$.order.line.sku")]
