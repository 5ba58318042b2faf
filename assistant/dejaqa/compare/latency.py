"""How long a response took, against how long its baseline did."""

from statistics import median

from dejaqa.compare.response import Response
from dejaqa.findings import Finding, Kind

_SLOWER_FACTOR = 3
_SLOWER_MS = 300


def compare_latency(samples: list[Response], new: Response) -> list[Finding]:
    """Slower than the slowest sample by a factor and by a margin, so that jitter stays silent."""
    slowest = max(sample.elapsed_ms for sample in samples)
    if new.elapsed_ms < max(slowest * _SLOWER_FACTOR, slowest + _SLOWER_MS):
        return []
    before, after = f"{median(s.elapsed_ms for s in samples):.0f}", f"{new.elapsed_ms:.0f}"
    return [Finding(Kind.LATENCY, None, before, after, f"took {after} ms, usually {before} ms")]
