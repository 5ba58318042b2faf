"""Long texts are compared in linear time, and to the same verdict as short ones."""

import random
import re
from difflib import SequenceMatcher, unified_diff
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dejaqa.compare import line_diff, line_patterns, lines
from dejaqa.compare.line_diff import line_edits
from dejaqa.compare.line_patterns import GAP, Patterns, changed_pattern, fits, passing_pattern
from dejaqa.compare.noise import Pair, Setting, edits
from dejaqa.compare.values import shared_length
from support.bodies import EPOCH, UUID_A, UUID_B, UUID_C, compare, response

few_lines = st.lists(st.sampled_from("abcdefgh"), max_size=30)
pieces = ["a", "bc", "d7", "1", "22", " ", ",", "=", "<", "é", "\t"]
line = st.lists(st.sampled_from(pieces), max_size=8).map("".join)


def page(rows):
    return response("\n".join(rows), media="text/html")


def applied(old, stretches):
    text = list(old)
    for at, was, now in stretches:
        assert text[at : at + len(was)] == was != now
        text[at : at + len(was)] = now
    return text


@given(few_lines, few_lines, st.sampled_from([4, 2048]))
def test_the_linear_edits_turn_one_text_into_the_other(old, new, window):
    with patch.multiple(line_diff, _MOST_STEPS=0, _WINDOW=window):
        assert applied(old, line_edits(old, new)) == new


@given(few_lines, few_lines.filter(lambda lines: len(lines) % 2))
def test_short_texts_are_paired_as_difflib_pairs_them(old, new):
    old = old[len(old) % 2 :]
    opcodes = SequenceMatcher(None, old, new).get_opcodes()
    expected = [(k, old[i:j], new[k:m]) for what, i, j, k, m in opcodes if what != "equal"]
    assert list(line_edits(old, new)) == expected


@given(few_lines, st.integers(0, 30), st.integers(0, 30), st.sampled_from([[], ["x"], ["x", "y"]]))
def test_hunks_are_those_of_difflib(letters, first, second, gained):
    old = [f"{letter}{at}\n" for at, letter in enumerate(letters)]
    new = [*old[:first], *(f"{line}\n" for line in gained), *old[first:]]
    del new[second : second + 3]
    assert list(line_diff.hunks(old, new)) == list(unified_diff(old, new))[2:]


@pytest.mark.parametrize("distinct", [150, 10**9])
def test_a_long_text_with_every_other_line_changed_keeps_its_lines_paired(distinct):
    old, new = (
        [text for n in range(6000) for text in (f"row {n % distinct}", f"{word} {n}")]
        for word in ("was", "now")
    )
    stretches = list(line_edits(old, [*new[:3000], "extra", *new[3000:]]))
    assert sum(len(was) for _, was, _ in stretches) == 6000
    assert sum(len(was) != len(now) for _, was, now in stretches) == 1


def test_a_long_block_that_is_new_leaves_the_lines_after_it_paired():
    old = [f"row {n}" for n in range(5000)]
    block = [f"new {n}" for n in range(5000)]
    with patch.object(line_diff, "_MOST_STEPS", 0):
        assert list(line_edits(old, old[:10] + block + old[10:])) == [(10, [], block)]


def test_numbers_that_are_equal_by_chance_do_not_shift_a_table():
    draw = random.Random(1)
    old, new = (
        [cell for _ in range(2000) for cell in ("<td>", str(draw.randrange(50_000)), "</td>")]
        for _ in range(2)
    )
    with patch.object(line_diff, "_MOST_STEPS", 0):
        assert {len(was) - len(now) for _, was, now in line_edits(old, new)} == {0}


@given(st.lists(st.tuples(line, line), max_size=30), line, line, st.data())
def test_filed_patterns_fit_as_all_of_them_do(pairs, old, new, data):
    patterns = {changed_pattern(*pair) for pair in pairs} | {passing_pattern(a) for a, _ in pairs}
    old, new = data.draw(st.sampled_from([(old, new), *pairs, *((a, old + a) for a, _ in pairs)]))
    with patch.object(line_patterns, "_FEW", 1):
        found = Patterns(patterns).fit(old, new)
    assert found == any(fits(pattern, old) and fits(pattern, new) for pattern in patterns)


def test_a_line_is_tried_against_few_patterns():
    samples = [page(f"<p>row {n} was seen {n + k} times</p>" for n in range(500)) for k in (1, 2)]
    new = page(f"<p>row {n} was lost {n} times</p>" for n in range(500))
    with patch.object(line_patterns, "fits", wraps=fits) as tried:
        assert compare(samples, new).findings[0].count == 500
    assert tried.call_count < 2000


@given(line)
def test_a_passing_line_loses_each_word_with_a_digit(text):
    words = re.findall(r"""[^\s"'<>=,;()]+|.""", text)
    assert passing_pattern(text)[1:] == "".join(GAP if re.search(r"\d", w) else w for w in words)


cells = st.sampled_from(["1", "27", "lamp", "desk", "x7kq2p", "b3zr8w", UUID_A, UUID_B, UUID_C])


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=6))
def test_noise_that_is_not_looked_for_changes_no_verdict(rows):
    old, new = (page(f"<p>{n}. {row[side]}</p>" for n, row in enumerate(rows)) for side in (0, 1))
    with patch.object(lines, "_MOST_WRONG_LINES", 1):
        is_clean = compare([old, old], new).is_clean
    assert is_clean == compare([old, old], new).is_clean


marks = st.sampled_from(["<", '"', ";", " ", "-", "/tmp/", ".js", "2031-05-04T10:00:00Z", "1.345s"])


@given(st.lists(st.tuples(cells, cells) | marks.map(lambda m: (m, m)) | st.tuples(marks, marks)))
def test_a_long_line_has_the_same_edits_in_parts(parts):
    old, new = ("".join(part[side] for part in parts) for side in (0, 1))
    pair = Pair(old, new, "", Setting(EPOCH, EPOCH + 60))
    with patch.object(edits, "_LONG", 0):
        in_parts = edits.edits_between(pair)
    assert in_parts == edits.edits_between(pair)


def test_a_count_that_may_include_noise_says_so():
    old, new = (page(f"<p>{n}: {word}</p>" for n in range(9)) for word in ("open", "closed"))
    with patch.object(lines, "_MOST_WRONG_LINES", 5):
        assert compare([old], new).findings[0].message == "up to 9 lines of text changed"


@given(st.integers(0, 3000), st.text("ab", max_size=3), st.text("ab", max_size=3))
def test_the_shared_start_of_long_texts(length, one, other):
    start = "x" * length
    assert shared_length(start + one, start + other) == length + shared_length(one, other)
