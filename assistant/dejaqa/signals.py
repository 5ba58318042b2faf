"""Handling signals for a while."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def handling(handle: Callable[[int], object], *numbers: int) -> Iterator[None]:
    """Only the main thread gets signals, so in another it does nothing."""
    is_main = threading.current_thread() is threading.main_thread()
    usual = {n: signal.signal(n, lambda number, _: handle(number)) for n in numbers if is_main}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
