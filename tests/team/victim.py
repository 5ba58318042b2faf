"""Records, checks, accepts and indexes until killed, saying what it starts and what is saved.

It forks once per life, so that a life does not cost the imports.
"""

import os
import sys
import time

import chromadb  # noqa: F401
import httpx
import langchain_chroma  # noqa: F401
from sqlalchemy import Engine, event

from dejaqa.context.options import Sampling
from dejaqa.context.provenance import Provenance
from dejaqa.history.search.embedded_index import EmbeddedIndex
from dejaqa.history.search.served_index import ServedIndex
from dejaqa.workspace import Workspace


def say(*words):
    os.write(1, (" ".join(map(str, words)) + "\n").encode())


@event.listens_for(Engine, "after_cursor_execute")
def _wrote(connection, cursor, statement, *_):
    if statement.startswith("INSERT"):
        say("writing")
        # Widens the window, so that a kill can land between any two statements.
        time.sleep(0.002)


@event.listens_for(Engine, "checkin")
def _released(*_):
    say("idle")


def _announced(opening):
    def opened(self):
        say("indexing")
        return opening(self)

    return opened


def live(url):
    say("alive", os.getpid())
    with Workspace(provenance=Provenance()) as workspace:
        for step in ["check", "accept", "record"] * 20:
            if step != "accept":
                release = httpx.post(f"{url}/release").json()["release"]
            say("starting", step, release)
            if step == "accept":
                workspace.accept("shop.yaml")
                say("saved", step, 0)
            else:
                options = {"sampling": Sampling(2, 0)} if step == "record" else {}
                say("saved", step, getattr(workspace, step)("shop.yaml", **options).run.id)


if __name__ == "__main__":
    EmbeddedIndex._open = _announced(EmbeddedIndex._open)
    ServedIndex._client = _announced(ServedIndex._client)
    for _ in sys.stdin:
        if child := os.fork():
            os.waitpid(child, 0)
            say("dead")
        else:
            try:
                live(sys.argv[1])
                say("failed", "nothing that it did was the awaited trigger")
            except BaseException as error:  # noqa: BLE001
                say("failed", repr(error))
            os._exit(1)
