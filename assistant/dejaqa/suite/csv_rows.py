"""The rows of a CSV or TSV file, as spreadsheets save one."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path

from dejaqa.errors import UsageError

_DELIMITERS = ",;\t|"


def heading_key(name: str) -> str:
    """The same for `user_id`, `userId` and `User ID`."""
    return re.sub(r"[\s_\-\ufeff]", "", unicodedata.normalize("NFKC", name)).casefold()


def find_heading(
    text: str, columns: Collection[str] = (), is_best: bool = False
) -> tuple[int, str] | None:
    """The first line that names one of the columns, if any are given, and its delimiter.

    What stands above it is a title, or Excel's `sep=`. `is_best` asks for the line that names most.
    """
    lines, wanted = io.StringIO(text, newline="").readlines(), {*map(heading_key, columns)}
    stated = text[4:5].strip("\r\n") if text[:4].lower() == "sep=" else ""
    filled = [(at, line) for at, line in enumerate(lines) if line.strip(f'{_DELIMITERS}" \r\n')]
    named: dict[tuple[int, str], int] = {}
    for at, line in filled[bool(stated) : 20]:
        for delimiter in stated or sorted(_DELIMITERS, key=line.count, reverse=True):
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            if count := len(wanted.intersection(map(heading_key, cells))) if wanted else 1:
                named[at, delimiter] = count if is_best else 1
    return max(named, key=named.__getitem__, default=None)


def rows_under(
    heading: tuple[int, str], text: str, path: Path
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each with its line. Empty rows, unnamed columns and repeats of the heading are left out."""
    above, delimiter = heading
    lines, line = io.StringIO(text, newline="").readlines()[above:], above + 1
    # Strict, or a quote that is never closed would swallow the rows below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        names = [cell.strip() for cell in next(reader)]
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise csv.Error(f'two columns are named "{twice[0]}"')
        line = above + reader.line_num + 1
        for cells in reader:
            if "".join(cells).strip() and [cell.strip() for cell in cells] != names:
                if "".join(cells[len(names) :]).strip():
                    raise csv.Error(f"it has {len(cells)} cells, and the heading has {len(names)}")
                yield line, {name: cell for name, cell in zip(names, cells, strict=False) if name}
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}:{line}: {error}. Check its quotes and separators.") from None
