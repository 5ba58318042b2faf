from pathlib import Path

import pytest

from dejaqa.errors import ModelError, UsageError
from dejaqa.recall.embedders import model_embedder
from dejaqa.recall.extras import require


def test_files_that_do_not_load_are_not_blamed_on_the_network():
    Path("model").mkdir()
    for name in ("model.onnx", "tokenizer.json"):
        Path("model", name).write_text("{}")
    with pytest.raises(ModelError, match=r"do not load .*pip check") as raised:
        model_embedder("./model")
    assert "network" not in str(raised.value)


def test_a_package_that_is_there_and_broken_is_not_called_missing(monkeypatch):
    Path("broken.py").write_text("from json import nothing")
    monkeypatch.syspath_prepend(Path.cwd())
    with pytest.raises(UsageError, match=r"needs broken, which does not load .*'nothing'"):
        require("broken", "recall", "a test")
