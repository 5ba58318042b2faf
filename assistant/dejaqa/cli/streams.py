"""Standard output and error that nothing can break, so that `| head` changes no exit code."""

import io
import os
import select
import sys
from typing import Any, TextIO


class _Forgiving(io.FileIO):
    """After a failure it drops the rest, which would otherwise follow a gap."""

    has_failed = False

    def write(self, data: Any) -> int:
        while not self.has_failed:
            try:
                written: int | None = super().write(data)
            except OSError as error:
                self.has_failed = True
                if not isinstance(error, BrokenPipeError):
                    print(f"warning: the output is cut short ({error.strerror}).", file=sys.stderr)
            else:
                if written is not None:
                    return written
                # Whoever made the pipe left it non-blocking, and it is full.
                select.select([], [self], [])
        return len(data)


def _forgiving(stream: TextIO | None, number: int) -> TextIO:
    if stream is None:
        # It was closed, and the next file to be opened would take its number.
        os.dup2(os.open(os.devnull, os.O_WRONLY), number)
    elif stream.isatty() and os.name == "nt":
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_Forgiving(number, "w", closefd=False)),
        stream.encoding if stream else "utf-8",
        line_buffering=True,
    )


def protect_streams() -> None:
    sys.stdout, sys.stderr = _forgiving(sys.stdout, 1), _forgiving(sys.stderr, 2)
