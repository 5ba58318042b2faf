"""The recognisers. Each takes a value as it was and as it is, and says why it may have moved."""

from collections.abc import Callable
from typing import NamedTuple

from dejaqa.compare.formats import JWT
from dejaqa.compare.names import UUID
from dejaqa.compare.noise import clock, durations, looks, process, word_lists
from dejaqa.compare.noise.setting import Pair, Setting
from dejaqa.compare.reasons import Reason

Recogniser = Callable[[Pair], Reason | None]


class Piece(NamedTuple):
    """Noise that may stand anywhere in a text."""

    pattern: str
    explain: Recogniser
    # Whether it says nothing of which list member holds it.
    is_masked: Callable[[str, Setting], bool] = lambda *_: True


NUMBERS: tuple[Recogniser, ...] = (
    process.explain_number,
    durations.explain_number,
    durations.explain_days,
    clock.explain,
)
TEXTS: tuple[Recogniser, ...] = (durations.explain_text, clock.explain_ago, word_lists.explain)
# The first that matches takes the piece. None holds one of < " ; at which long lines are cut.
PIECES = (
    Piece(UUID, looks.explain_drawn),
    Piece(JWT, looks.explain_drawn),
    Piece(looks.FINGERPRINT, looks.explain_drawn),
    Piece(looks.CERTIFICATE, looks.explain_drawn),
    Piece(clock.PIECE, clock.explain, clock.is_masked),
    Piece(process.TEMPORARY, process.explain_temporary),
    Piece(durations.PIECE, durations.explain_piece, durations.is_masked),
    Piece(process.ADDRESS, process.explain_address, process.is_masked_address),
    Piece(process.MAC, process.explain_mac),
    Piece(process.POD, process.explain_pod),
    Piece(process.ASSET, process.explain_asset),
)
