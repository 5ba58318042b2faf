import re
import shlex

import pytest

from dejaqa.cli.app import command_line
from dejaqa.cli.commands import EXAMPLES, TASKS


def paths(group, above=()):
    for name, command in getattr(group, "commands", {}).items():
        yield (*above, name)
        yield from paths(command, (*above, name))


PATHS = list(paths(command_line))


def test_help_lists_each_command_under_its_task(project):
    shown = project.run("--help").out
    listed = re.findall(r"^╭─ (.+?) ─|^│ ([a-z]+)  +\w", shown, re.MULTILINE)
    wanted = [word for task, commands in TASKS.items() for word in (task, *commands)]
    assert ["".join(found) for found in listed] == ["Options", *wanted]


def test_a_mistyped_command_gets_a_suggestion(project):
    ran = project.run("chek")
    assert (ran.code, "'check'" in ran.err) == (2, True)


def test_each_example_is_of_a_command():
    assert set(EXAMPLES) == {" ".join(path) for path in PATHS}


@pytest.mark.parametrize("path", PATHS, ids=" ".join)
def test_help_ends_with_an_example_that_parses(project, path):
    example = project.run(*path, "--help").out.rpartition("Example:")[2]
    program, *words = shlex.split(example.partition(" > ")[0])
    assert (program, *words[: len(path)]) == ("dejaqa", *path)
    command = command_line
    while words and words[0] in getattr(command, "commands", {}):
        command = command.commands[words.pop(0)]
    assert command.make_context(command.name, words).args == []
