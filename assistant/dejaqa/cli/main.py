"""The `dejaqa` process. Whatever goes wrong in it, 0 means passed and 1 means regressed."""

import atexit
import gc
import io
import signal
import sys

from dejaqa.cli.streams import protect_streams
from dejaqa.errors import DejaqaError


def run() -> None:
    """As a process of its own, which can spare itself the collector's walks over all it imports."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # httpx would load its own command line, and with it click, pygments and rich.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    protect_streams()
    main()


def main(arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # A cancelled CI job sends SIGTERM, and its clean-up steps must run as they do after Ctrl-C.
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from dejaqa.cli.app import command_line

        command_line(arguments, prog_name="dejaqa")
    except DejaqaError as error:
        from dejaqa.cli.output import show

        show([str(error)], to_stderr=True)
        sys.exit(error.exit_code)
    except (SystemExit, KeyboardInterrupt):
        raise
    # Python would exit with 1. A panic in a Rust library is no Exception.
    except BaseException:  # noqa: BLE001
        import traceback

        traceback.print_exc()
        print(
            "That is a fault in dejaqa, so no verdict was reached. Please report it.",
            file=sys.stderr,
        )
        sys.exit(3)
    finally:
        signal.signal(signal.SIGTERM, usual)
