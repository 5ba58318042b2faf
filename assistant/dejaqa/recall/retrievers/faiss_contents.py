"""What a FAISS index holds, read without changing it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from dejaqa.errors import CallError
from dejaqa.recall.extras import require
from dejaqa.recall.vectors import Vectors

Names = Sequence[str] | Mapping[int, str]


def load_faiss() -> Any:
    return require("faiss", "recall", "a FAISS index")


def metric_of(index: Any) -> str | None:
    faiss = load_faiss()
    return {faiss.METRIC_INNER_PRODUCT: "ip", faiss.METRIC_L2: "l2"}.get(index.metric_type)


def _layers(index: Any) -> list[Any]:
    """It, and each index that it wraps."""
    index = load_faiss().downcast_index(index)
    inner = getattr(index, "base_index", None) or getattr(index, "index", None)
    return [index, *(_layers(inner) if inner else ())]


def id_map(index: Any) -> Any:
    return next((layer.id_map for layer in _layers(index) if hasattr(layer, "id_map")), None)


def _lists(index: Any) -> Iterator[tuple[int, list[int]]]:
    """The number and the labels of each inverted list, if it has such."""
    if lists := getattr(_layers(index)[-1], "invlists", None):
        for at in range(lists.nlist):
            if size := lists.list_size(at):
                yield at, load_faiss().rev_swig_ptr(lists.get_ids(at), size).tolist()


def labels_of(index: Any) -> list[int]:
    """What a search calls each vector: in the order of adding, or rising where that is lost."""
    if (mapped := id_map(index)) is not None:
        return list(load_faiss().vector_to_array(mapped).tolist())
    return sorted(n for _, labels in _lists(index) for n in labels) or list(range(index.ntotal))


def vectors_of(index: Any) -> Sequence[Vectors | None]:
    """In the order of its labels. Compressed or transformed ones prove nothing, so are None."""
    faiss, (*outer, core) = load_faiss(), _layers(index)
    is_plain = all(hasattr(layer, "id_map") for layer in outer)
    if is_plain and isinstance(core, faiss.IndexFlat | faiss.IndexHNSWFlat):
        return list(core.reconstruct_n(0, core.ntotal))
    if not (is_plain and type(core) is faiss.IndexIVFFlat):
        return [None] * index.ntotal
    held: list[tuple[int, Vectors]] = []
    for at, labels in _lists(index):
        codes = faiss.rev_swig_ptr(core.invlists.get_codes(at), len(labels) * core.code_size)
        held += zip(labels, codes.view(np.float32).reshape(len(labels), -1).copy(), strict=True)
    return [vector for _, vector in sorted(held, key=lambda pair: pair[0])]


def names_of(index: Any, ids: Names | None, memories: Sequence[str]) -> dict[int, str]:
    """The id of each label's memory."""
    labels, is_mapped = labels_of(index), id_map(index) is not None
    own = {label: str(label) for label in labels}
    if isinstance(ids, Mapping):
        return own | {int(label): str(id_) for label, id_ in ids.items() if int(label) in own}
    names = list(memories if ids is None else map(str, ids))
    if ids is None and not names:
        return own
    is_in_order = is_mapped or all(a < b for _, run in _lists(index) for a, b in pairwise(run))
    is_numbered = not is_in_order or labels != list(range(len(labels)))
    are_positions = all(0 <= label < len(names) for label in labels)
    if named := set(own.values()).intersection(names):
        is_own = is_numbered and (len(named) == len(own) or not are_positions)
        if is_own or (is_mapped and ids is None):
            return own
    if are_positions and (is_numbered or is_mapped or len(names) == len(labels)):
        return {label: names[label] for label in labels}
    if is_in_order and len(names) == len(labels):
        return dict(zip(labels, names, strict=True))
    if is_mapped and ids and min(labels) in range(len(names)):
        return own | {label: names[label] for label in labels if label < len(names)}
    if is_numbered:
        raise CallError(
            f"the index has its own numbers, such as {labels[0]}, which no id matches. Give "
            f'"ids" the memory of each, as in {{"{labels[0]}": "m1"}}.'
        )
    raise CallError(
        f"the index holds {len(labels)} vectors, and there are {len(names)} ids, so they cannot "
        'be paired. Give "ids" the id of each row.'
    )
