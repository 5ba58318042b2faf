"""Recognised noise: values that change on a restart or a day later, though the samples agreed."""

from dejaqa.compare.noise.edits import Edit, edits_between, mask, recognise_text
from dejaqa.compare.noise.setting import Pair, Setting

__all__ = ["Edit", "Pair", "Setting", "edits_between", "mask", "recognise_text"]
