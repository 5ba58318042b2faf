"""Fills the manual's `<!-- generated: NAME -->` parts from the code.

The code gives a table's rows. Their last column is written on the page, and is kept.
"""

import re
from collections import Counter
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic import BaseModel

import dejaqa
from dejaqa.agent.settings import Settings
from dejaqa.cli.app import command_line
from dejaqa.cli.commands import TASKS
from dejaqa.findings import Kind
from dejaqa.suite.model import Suite
from dejaqa.suite.request import Request
from dejaqa.suite.settings import Shared

DOCS = Path(__file__).parents[1] / "docs"
PART = re.compile(r"(<!-- generated: (\w+) -->\n)(.*?)(?=<!-- end -->)", re.DOTALL)
UNDESCRIBED = "(undescribed)"
# An option that this many commands have is described once.
SHARED = 2


def default(value):
    is_plain = isinstance(value, str | Path | int | float) and value
    return f"Default: `{value}`.".replace("True", "true") if is_plain else ""


def runnable(name, command):
    inner = getattr(command, "commands", {})
    if command.params or not inner:
        yield name, command
    for word, part in inner.items():
        yield f"{name} {word}", part


def spelled(option):
    names = "/".join([*option.opts, *option.secondary_opts])
    choices = re.search(r"\w+(\|\w+)+|$", option.display_type(None) or "")[0]
    return names if option.is_flag else f"{names} {option.metavar or choices or 'N'}"


def described(option):
    shown = option.show_default
    usual = f"Default: {shown}." if isinstance(shown, str) else shown and default(option.default)
    return " ".join(filter(None, [f"- `{spelled(option)}`:", option.help, usual]))


def options(command):
    return [p for p in command.params if p.param_type_name == "option" and not p.hidden]


def commands(_):
    tasks = {
        task: [pair for name in names for pair in runnable(name, command_line.commands[name])]
        for task, names in TASKS.items()
    }
    uses = Counter(described(o) for pairs in tasks.values() for _, c in pairs for o in options(c))
    lines = []
    for task, pairs in tasks.items():
        lines += [f"## {task}", ""]
        for name, command in pairs:
            arguments = [p.metavar or p.name for p in command.params if p not in options(command)]
            lines.append(f"**`{' '.join([name, *arguments])}`**: {' '.join(command.help.split())}")
            if shared := [o.opts[0] for o in options(command) if uses[described(o)] >= SHARED]:
                lines.append(f"Shared options: `{' '.join(shared)}`.")
            own = [described(o) for o in options(command) if uses[described(o)] < SHARED]
            lines += ["", *own, ""] if own else [""]
    shared = sorted(line for line, count in uses.items() if count >= SHARED)
    return [*lines, "## Shared options", "", *shared]


def table(heading, rows, old):
    """`rows` maps each name to what the code says of it."""
    said = dict(re.findall(r"^\| `(.+?)`.*\| ([^|]+) \|$", old, re.MULTILINE))
    lines = [
        f"| `{name}` | {facts} | {said.get(name, UNDESCRIBED)} |" for name, facts in rows.items()
    ]
    return [f"| {heading} |", "|---|---|---|", *(line.replace("|  |", "| |") for line in lines)]


def parts_of(annotation):
    """The words that a key takes, or the keys below it."""
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        is_call = issubclass(annotation, Shared)
        return [] if is_call else [f.alias or name for name, f in annotation.model_fields.items()]
    return [word for inner in get_args(annotation) for word in parts_of(inner)]


def keys(model, old):
    rows = {}
    for name, field in model.model_fields.items():
        if model is Shared or name not in Shared.model_fields:
            # The guides to profiles and agents hold those keys.
            words = [] if name in ("auth", "chat", "recall") else parts_of(field.annotation)
            takes = ", ".join(f"`{word}`" for word in dict.fromkeys(words))
            rows[field.alias or name] = ". ".join(filter(None, [takes, default(field.default)]))
    return table("Key | Takes | Meaning", rows, old)


def kinds(old):
    by_severity = sorted(Kind, key=lambda kind: kind.severity.rank)
    return table("Kind | Severity | When", {k.value: k.severity for k in by_severity}, old)


def variables(old):
    source = "".join(f.read_text("utf-8") for f in Path(dejaqa.__file__).parent.rglob("*.py"))
    rows = dict.fromkeys(re.findall(r"DEJAQA_[A-Z_]*[A-Z]", source), "")
    for name, field in Settings.model_fields.items():
        if not field.validation_alias:
            rows[f"DEJAQA_{name.upper()}"] = field.default or ""
    return table("Variable | Default | Sets", dict(sorted(rows.items())), old)


WRITERS = {
    "commands": commands,
    "suite": lambda old: keys(Suite, old),
    "request": lambda old: keys(Request, old),
    "shared": lambda old: keys(Shared, old),
    "kinds": kinds,
    "variables": variables,
}


def current(text):
    return PART.sub(lambda part: "\n".join([part[1], *WRITERS[part[2]](part[3]), "\n"]), text)


if __name__ == "__main__":
    for page in sorted(DOCS.glob("*.md")):
        old = page.read_text(encoding="utf-8")
        if (new := current(old)) != old:
            page.write_text(new, encoding="utf-8")
        if UNDESCRIBED in new:
            print(f"docs/{page.name} has a new row. Write its meaning in place of {UNDESCRIBED}.")
