"""A baseline: the accepted variants of one request's response."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise

from dejaqa.compare.headers.learning import learn_headers
from dejaqa.compare.learn import Learner
from dejaqa.compare.lines import learn_lines, learn_sizes
from dejaqa.compare.noise import Setting
from dejaqa.compare.ownership import Overlap
from dejaqa.compare.profile import Facts, Node
from dejaqa.compare.response import Response
from dejaqa.compare.rules import Marks
from dejaqa.compare.sharing import parsed_alike
from dejaqa.compare.tracks import Track
from dejaqa.compare.values import Json
from dejaqa.compare.variants import split_bodies


@dataclass
class Carried:
    """What outlives a variant's samples when an accept replaces them: their noise, and its name."""

    paths: dict[str, Facts] = field(default_factory=dict)
    lines: set[str] = field(default_factory=set)
    headers: set[str] = field(default_factory=set)
    name: str | None = None
    # What counts of the headers that a baseline file leaves out, such as that there was an ETag.
    transient: dict[str, str] = field(default_factory=dict)
    # The places at which a secret or a trace came and went.
    secrets: set[str] = field(default_factory=set)
    # How long they took, in milliseconds.
    times: list[float] = field(default_factory=list)
    # How long it took when sent alone, where they had to wait for other requests.
    time_alone: float | None = None
    # Of a repeat: by path, the lists in which it or the owner had rows of their own.
    private: dict[str, Overlap] = field(default_factory=dict)
    # How many samples there were, beside the one that is kept.
    earlier_samples: int = 0
    # The paths that an accept brought in, and that only it has seen.
    untried: set[str] = field(default_factory=set)


@dataclass
class Variant:
    samples: list[Response]
    carried: Carried = field(default_factory=Carried)

    @property
    def latest(self) -> Response:
        return self.samples[-1]

    @property
    def headers(self) -> dict[str, str]:
        return self.carried.transient | self.latest.headers

    @property
    def count(self) -> int:
        """How many samples it has learned from."""
        return len(self.samples) + self.carried.earlier_samples

    @property
    def untried(self) -> set[str]:
        """The paths at which no two samples have shown what holds still."""
        return {"$"} if self.count == 1 else set() if self.samples[1:] else self.carried.untried

    def learn(self, marks: Marks) -> Node:
        """The profile of a JSON variant."""
        bodies: list[Json] = [sample.body.value for sample in self.samples]
        steps = [Setting.between(*pair) for pair in pairwise(self.samples)]
        setting = steps[0] if len(steps) == 1 else Setting.between(self.samples[0], self.latest)
        return Learner(setting, marks, self.carried.paths, steps).learn([Track(bodies)])

    def learn_headers(self) -> set[str]:
        first, *rest = self.samples
        if self.carried.transient:
            first = replace(first, headers=self.carried.transient | first.headers)
        return self.carried.headers | learn_headers([first, *rest])

    def times(self) -> list[float]:
        """What is carried stands for the first sample, and the others were recorded since."""
        first, *later = (sample.elapsed_ms for sample in self.samples)
        return [*(self.carried.times or [first]), *later]

    def learn_lines(self) -> set[str]:
        texts = [sample.compared_text for sample in self.samples]
        return self.carried.lines | (learn_sizes if self.latest.binary else learn_lines)(texts)


def make_variants(samples: list[Response], existing: list[Variant] | None = None) -> list[Variant]:
    """Sort recorded samples into variants, adding to the `existing` ones where they fit."""
    if len(samples) == 1 and not existing:
        return [Variant(list(samples))]
    olds = [sample for variant in existing or [] for sample in variant.samples]
    parsed = dict(zip(map(id, olds + samples), parsed_alike(olds + samples), strict=True))

    def split(alike: list[Response]) -> list[list[Response]]:
        return [[alike[at] for at in part] for part in _split([parsed[id(s)] for s in alike])]

    variants = [Variant(list(variant.samples), variant.carried) for variant in existing or []]
    strangers: list[Response] = []
    for sample in samples:
        homes = [v for v in variants if len(split([*v.samples, sample])) == 1]
        same = [v for v in homes if v.latest.text == sample.text]
        (same or homes or [Variant(strangers)])[-1].samples.append(sample)
    return variants + [Variant(group) for group in split(strangers)]


def _split(samples: list[Response]) -> list[list[int]]:
    by_envelope: dict[tuple[int, str, str], list[int]] = {}
    for at, sample in enumerate(samples):
        envelope = sample.status, sample.media_type, sample.body.kind
        by_envelope.setdefault(envelope, []).append(at)
    return [
        [group[position] for position in part]
        for group in by_envelope.values()
        for part in split_bodies([samples[at].body.value for at in group])
    ]
