"""A sentence-transformers model on this machine: through ONNX where it has that, else torch."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dejaqa.errors import DejaqaError, ModelError, UsageError, cause_of
from dejaqa.recall.extras import require
from dejaqa.recall.vectors import Vectors, unit

Model = Callable[[list[str]], Vectors]
_ONNX_FILES = ("onnx/model.onnx", "model.onnx")
_POOLINGS = {"pooling_mode_mean_tokens": "mean", "pooling_mode_cls_token": "cls"}
_BATCH = 32


def load_model(name: str, folder: Path) -> Model:
    local = folder / Path(name).expanduser()
    if not local.is_dir() and name.startswith((".", "/", "~")):
        raise UsageError(f"{local}: no such folder. Name a model's folder, or its name on the hub.")
    try:
        if local.is_dir():
            files = frozenset((file, file.stat().st_mtime_ns) for file in local.rglob("*"))
            return _load(str(local.resolve()), local.resolve(), files)
        name = name if "/" in name else f"sentence-transformers/{name}"
        return _load(name, _download(name), None)
    except DejaqaError:
        raise
    except Exception as error:
        remedy = (
            "Check the files in its folder."
            if local.is_dir()
            else "Check its name and the network, or name a folder that holds it."
        )
        raise ModelError(
            f'the model "{name}" cannot be loaded ({cause_of(error)}). {remedy}'
        ) from error


def _download(name: str) -> Path:
    """Its settings and its ONNX export. sentence-transformers fetches other weights itself."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class QuietWhenCached(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options | {"delay": 2})  # type: ignore[no-untyped-call]

    wanted = ["*.json", *_ONNX_FILES, *(f"{file}_data" for file in _ONNX_FILES)]
    return Path(snapshot_download(name, allow_patterns=wanted, tqdm_class=QuietWhenCached))


@lru_cache(maxsize=2)
def _load(name: str, folder: Path, _files: Hashable) -> Model:
    """`_files` keeps a long-lived process from checking a model that has been replaced."""
    weights = next((folder / file for file in _ONNX_FILES if (folder / file).is_file()), None)
    pooling = _pooling(folder)
    if weights and pooling and (folder / "tokenizer.json").is_file():
        try:
            return _OnnxModel(folder, weights, pooling)
        except Exception as error:
            raise ModelError(
                f"the model's files in {folder} do not load ({cause_of(error)}). `pip check` says "
                "whether onnxruntime and tokenizers fit dejaqa. If they do, get the files again."
            ) from error
    library = require(
        "sentence_transformers", "sentence-transformers", f'"{name}" has no ONNX export, so it'
    )
    model = library.SentenceTransformer(name)
    return lambda texts: np.asarray(model.encode(texts, show_progress_bar=False), np.float32)


def _settings(folder: Path, file: str) -> Any:
    return json.loads((folder / file).read_bytes()) if (folder / file).is_file() else {}


def _modules(folder: Path) -> set[str]:
    return {module["type"].rpartition(".")[2] for module in _settings(folder, "modules.json")}


def _pooling(folder: Path) -> str | None:
    """None where the model has a step that only sentence-transformers can take."""
    settings = _settings(folder, "1_Pooling/config.json")
    modes = [
        _POOLINGS.get(key) if value is True else value
        for key, value in settings.items()
        if key.startswith("pooling_mode") and value
    ] or ["mean"]
    is_plain = _modules(folder) <= {"Transformer", "Pooling", "Normalize"}
    return str(modes[0]) if is_plain and modes in (["mean"], ["cls"]) else None


class _OnnxModel:
    def __init__(self, folder: Path, weights: Path, pooling: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Spinning threads would starve the index that is being built beside them.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        self._pooling, self._normalize = pooling, "Normalize" in _modules(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.enable_truncation(
            _settings(folder, "sentence_bert_config.json").get("max_seq_length")
            or min(
                _settings(folder, "tokenizer_config.json").get("model_max_length", 512),
                _settings(folder, "config.json").get("max_position_embeddings", 512),
            )
        )
        self._tokenizer.enable_padding(
            pad_id=_settings(folder, "config.json").get("pad_token_id") or 0
        )

    def __call__(self, texts: list[str]) -> Vectors:
        batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
        vectors = np.concatenate([self._batch(batch) for batch in batches])
        return unit(vectors) if self._normalize else vectors

    def _batch(self, texts: list[str]) -> Vectors:
        encoded = self._tokenizer.encode_batch(texts)
        mask = np.array([one.attention_mask for one in encoded], np.int64)
        inputs = {
            "input_ids": np.array([one.ids for one in encoded], np.int64),
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(mask),
        }
        wanted = {given.name: inputs[given.name] for given in self._session.get_inputs()}
        tokens = self._session.run(None, wanted)[0]
        if self._pooling == "cls":
            return np.asarray(tokens[:, 0], np.float32)
        mean = (tokens * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
        return np.asarray(mean, np.float32)
