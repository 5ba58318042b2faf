"""The manual, asked as QA engineers would ask it. The questions are model-written."""

import re
from pathlib import Path

import pytest

from dejaqa_prompts import render
from dejaqa_tools.toolbox import TOOLS

# Each line is a question, and the starts of the sections that answer it.
QUESTIONS = Path(__file__).with_name("manual_questions.txt").read_text("utf-8").splitlines()


def ask(question):
    return TOOLS["manual"].run(None, {"question": question})


def test_most_questions_get_their_section():
    first = shown = 0
    for question, *wanted in (line.split("|") for line in QUESTIONS):
        answer = ask(question)
        assert len(answer.text) < 900
        fits = [fact.values[0].startswith(tuple(wanted)) for fact in answer.facts]
        first, shown = first + any(fits[:1]), shown + any(fits)
    assert first >= 0.7 * len(QUESTIONS) and shown >= 0.78 * len(QUESTIONS)


def test_the_answer_has_its_page_and_example_and_the_next_sections_are_folded():
    answer = ask("How do I upload a file?")
    assert '"Bodies" in docs/suite.md' in answer.text and "{file: front.jpg}" in answer.text
    assert [fact.values[1] in answer.details for fact in answer.facts[1:]] == [True, True]


def test_the_example_in_the_help_gets_its_page():
    (question,) = re.findall(r'"(how do I .+?)"', render("help", request="a", field="b"))
    assert ask(question).facts[0].values[0].startswith("ci.md")


@pytest.mark.parametrize(
    "question",
    [
        "How do I bake sourdough bread?",
        "How do I book a flight to Lisbon?",
        "how do I",
        '" * (\0',
        " ",
    ],
)
def test_it_says_when_nothing_fits(question):
    answer = ask(question)
    assert (answer.status, answer.facts) == ("empty", [])
    assert "The manual has nothing" in answer.text
