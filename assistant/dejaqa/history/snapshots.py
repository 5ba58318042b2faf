"""The ledger and baseline files keep a recall snapshot in the columns and keys of a response."""

from dejaqa.compare.baseline import Variant
from dejaqa.compare.response import Response
from dejaqa.history.records import NewVersion
from dejaqa.records import Baseline, RecallSnapshot, StoredResponse

# It stands in the place of the method.
SNAPSHOT = "SNAPSHOT"


def as_row(snapshot: RecallSnapshot) -> Response:
    fields = 200, snapshot.text, snapshot.captured_at, {"content-type": "application/json"}
    if snapshot.id:
        return StoredResponse(*fields, method=SNAPSHOT, id=snapshot.id)
    return Response(*fields, method=SNAPSHOT)


def from_row(row: Response) -> RecallSnapshot:
    at = row.id if isinstance(row, StoredResponse) else 0
    return RecallSnapshot(row.text, row.captured_at, at)


def packed(version: Baseline | NewVersion) -> list[Variant]:
    return [Variant([as_row(version.snapshot)])] if version.snapshot else version.variants


def unpack(version: Baseline | NewVersion) -> None:
    if (last := version.variants[-1].latest).method == SNAPSHOT:
        version.variants, version.snapshot = [], from_row(last)
