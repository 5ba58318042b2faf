"""Running the async engine from synchronous code, even inside another event loop, and back."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

from dejaqa.errors import CancelledError

T = TypeVar("T")
_CLEANUP_SECONDS = 30


def new_loop(name: str) -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=name, daemon=True).start()
    return loop


@cache
def _loop() -> asyncio.AbstractEventLoop:
    return new_loop("dejaqa-http")


def wait_for(coroutine: Coroutine[Any, Any, T], stop: threading.Event | None = None) -> T:
    """Ctrl-C, or setting `stop`, cancels the requests in flight, and waits for the clean-up."""
    ended = threading.Event()

    async def watched() -> T:
        try:
            return await coroutine
        finally:
            ended.set()

    future = asyncio.run_coroutine_threadsafe(watched(), _loop())
    try:
        while not ended.wait(0.1):
            if stop and stop.is_set():
                raise CancelledError("Cancelled.")
        return future.result()
    finally:
        if future.cancel():
            ended.wait(_CLEANUP_SECONDS)


def in_own_thread(run: Callable[..., T], *arguments: Any) -> Future[T]:
    """A pool would queue a burst, and a call that hangs in it would keep the process alive."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(run(*arguments))
        except BaseException as error:  # noqa: BLE001 - it is raised where the result is asked for
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
