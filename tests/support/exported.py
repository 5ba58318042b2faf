"""A baseline's file as a text, where it has no notes."""

from pathlib import Path

from dejaqa.history import files
from dejaqa.history.file_layout import Layout, to_text


def as_text(version):
    return to_text(Layout.of(files.to_document(version)).main)


def from_text(text, name):
    return files.from_layout(files.read_layout({Path(name): text}), name, name)
