import re
import shlex

STOP = "--no-further"


def parses(project, line):
    """The parser names the first option that it lacks, so nothing is ever run."""
    words = shlex.split(re.sub(r"[\[\]]", "", line), comments=True)
    # What follows -- is another program's.
    words = words[: words.index("--")] if "--" in words else words
    # The line may end in an option, which would take the first as its value.
    ran = project.run(*words, STOP, STOP)
    return ran.code == 2 and re.search(f"No such option\\W+{STOP}", ran.err)


def test_the_releases_commands_and_flags_are_taken(project, released):
    lines = [f"{command} {flags}" for command, flags in released["commands"].items()]
    assert [line for line in lines if not parses(project, line)] == []
    assert project.run("--version").out.startswith("dejaqa ")


def test_every_command_line_in_the_docs_is_taken(project, pages):
    text = "\n".join(pages.values())
    blocks = "\n".join(re.findall(r"```(?:sh|console|yaml)\n(.*?)```", text, re.DOTALL))
    lines = {
        *re.findall(r"^[ $-]*(?:run: |\w+=\S+ )?dejaqa (.*)", blocks, re.MULTILINE),
        *re.findall(r"`dejaqa ([a-z][^`]*)`", text),
    }
    assert len(lines) > 60
    assert [line for line in sorted(lines) if not parses(project, line)] == []


def test_a_command_or_flag_that_is_gone_would_be_noticed(project):
    gone = ["chek shop.yaml", "store prun", "check shop.yaml --onyl a", "diff a b --store s"]
    assert [line for line in gone if parses(project, line)] == []
