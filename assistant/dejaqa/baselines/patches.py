"""An accept as a patch, for baselines that live in a checkout which is not this process's."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from dejaqa.baselines.export import as_imported
from dejaqa.baselines.revising import Draft, Step
from dejaqa.compare.line_diff import hunks
from dejaqa.compare.rules import Rules
from dejaqa.context.context import Context
from dejaqa.context.provenance import repository_top
from dejaqa.errors import UsageError
from dejaqa.history import files
from dejaqa.history.file_layout import Layout
from dejaqa.history.records import NewVersion
from dejaqa.records import Baseline


def patch_for(
    context: Context, old: Baseline, new: NewVersion, rules: Rules, reason: str | None
) -> str:
    """What `git apply` needs to turn an imported baseline's files into the accepted one's."""
    top, read = repository_top(), as_imported(old)
    file = top / old.version.summary.file
    layout = Layout.of(files.to_document(read))
    before = files.texts_of(layout, file)
    # Only the files themselves show where earlier accepts have left their lines.
    with suppress(UsageError):
        if file.is_file():
            found = files.read_layout(texts := files.texts_at(file))
            if files.to_document(files.from_layout(found, read.name, "")) == layout.document():
                layout, before = found, texts
    steps = [Step(new.summary, reason, context.options.clock())]
    draft = Draft(new, rules, steps, is_accepted=True)
    if files.is_current(layout):
        layout = draft.laid_out(draft.revision_of(read)[0], layout)
    else:
        layout = draft.laid_out(draft.whole(), None)
    after = files.texts_of(layout, file)
    return "".join(
        _diff(path.relative_to(top), before.get(path), after.get(path)) for path in before | after
    )


def _diff(path: Path, before: str | None, after: str | None) -> str:
    # Only "\n" ends a line for git, and a body may hold other breaks.
    old, new = ([f"{line}\n" for line in (text or "").split("\n")[:-1]] for text in (before, after))
    source = f"a/{path.as_posix()}" if before else "/dev/null"
    target = f"b/{path.as_posix()}" if after else "/dev/null"
    changes = "".join(hunks(old, new))
    return changes and f"--- {source}\n+++ {target}\n{changes}"
