import importlib
import pkgutil
import re
from unittest.mock import patch

import dejaqa.compare
from dejaqa.compare.patterns import lazy


def test_a_pattern_is_compiled_on_first_use():
    with patch("re.compile", wraps=re.compile) as compiling:
        pattern = lazy("a+", re.IGNORECASE)
        assert (pattern.pattern, compiling.call_count) == ("a+", 0)
        assert [pattern.fullmatch(text) is None for text in ("aA", "b")] == [False, True]
        assert compiling.call_count == 1


def test_every_pattern_compiles():
    modules = pkgutil.walk_packages(dejaqa.compare.__path__, "dejaqa.compare.")
    waiting = [v for module in modules for v in vars(importlib.import_module(module.name)).values()]
    for value in waiting:
        waiting += value if isinstance(value, list | tuple) else ()
    groups = [value.groups for value in waiting if type(value) is type(lazy(""))]
    assert len(groups) > 100
