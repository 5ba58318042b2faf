"""Reading a text file however an editor saved it."""

from json import detect_encoding
from pathlib import Path

from dejaqa.errors import UsageError


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise UsageError(f"{path}: no such file. Check the name and the folder.") from None
    except OSError as error:
        raise UsageError(
            f"{path}: cannot be read ({error.strerror}). Name a readable file."
        ) from None


def decode_file(content: bytes, path: Path) -> str:
    """UTF-8, -16 or -32. A code page is never guessed, since a wrong guess would go unnoticed."""
    try:
        return content.decode(detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: the text is not UTF-8. Save the file as UTF-8.") from None


def read_text(path: Path) -> str:
    return decode_file(read_bytes(path), path)
