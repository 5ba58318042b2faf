"""A week in the life of a small shop, recorded through the real pipeline on a set clock."""

from __future__ import annotations

import json
import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from dejaqa.context.options import Acceptance, Options, Sampling
from dejaqa.context.provenance import Provenance
from dejaqa.workspace import Workspace

SUITE = """\
name: shop
base_url: {url}/default
environments:
  staging: {{base_url: "{url}/staging"}}
  production: {{base_url: "{url}/production"}}
requests:
  - name: profile
    path: /users/7
  - name: products
    path: /products
  - name: orders
    path: /orders
  - name: checkout
    path: /checkout
  - name: inventory
    path: /inventory
  - name: coupons
    path: /coupons
"""
HEAD = "0f7e55a"


def at(day: int, hour: int) -> datetime:
    """A local time in May 2031. The 8th is a Thursday."""
    return datetime(2031, 5, day, hour).astimezone()


NOW = at(8, 15)


@dataclass
class Release:
    score: bool = False
    price: int = 450
    tier: str = "gold"
    currency: str = "EUR"
    order_discount: bool = True
    legacy_code: bool = True
    database_down: bool = False
    message: str = "Your card was declined"

    def answer(self, path: str) -> tuple[int, dict[str, Any]]:
        stamp = {"updated_at": datetime.now(UTC).isoformat(), "request_id": str(uuid.uuid4())}
        if path in ("users/7", "users/42"):
            user = {"id": int(path[6:]), "nickname": "owl" + path[6:], "tier": self.tier, **stamp}
            return 200, user | ({"score": 71} if self.score else {})
        if path == "inventory" and self.database_down:
            return 503, {"error": "DB timeout"}
        order = {"id": 1001, "quantity": 2} | ({"discount": 5} if self.order_discount else {})
        pages: dict[str, dict[str, Any]] = {
            "products": {
                "items": [{"sku": "pen", "price": self.price, "discount": 0}],
                "currency": self.currency,
            },
            "orders": {"orders": [order]},
            "checkout": {"paid": False, "message": self.message},
            "inventory": {"warehouse": "north", "units": 120},
            "coupons": {"coupon": "SPRING"} | ({"legacy_code": "S-1"} if self.legacy_code else {}),
            "shipments": {"carrier": "post", "parcels": 3},
        }
        return (200, pages[path]) if path in pages else (404, {"error": "no such page"})


@dataclass
class Shop:
    url: str = ""
    releases: dict[str, Release] = field(
        default_factory=lambda: {name: Release() for name in ("default", "staging", "production")}
    )


@contextmanager
def running_shop() -> Iterator[Shop]:
    shop = Shop()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            _, environment, path = self.path.split("/", 2)
            status, reply = shop.releases[environment].answer(path)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_POST = do_DELETE = do_GET

        def log_message(self, *_: Any) -> None:
            return

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        shop.url = f"http://127.0.0.1:{server.server_port}"
        yield shop
        server.shutdown()


def open_at(
    folder: Path,
    moment: datetime = NOW,
    commit: str = HEAD,
    environment: str = "default",
    author: str = "tester",
) -> Workspace:
    return Workspace(
        folder / "store",
        Options(environment, clock=lambda: moment),
        Provenance(commit=commit, author=author),
    )


def seed(folder: Path, shop: Shop) -> None:
    """At the end `profile` has lost `score`, and `checkout` has a new message."""
    suite = folder / "shop.yaml"
    suite.write_text(SUITE.format(url=shop.url), encoding="utf-8")

    def check(moment: datetime, commit: str, environment: str = "default", **changes: Any) -> None:
        vars(shop.releases[environment]).update(changes)
        with open_at(folder, moment, commit, environment) as workspace:
            workspace.check(suite)

    def accept(moment: datetime, name: str, author: str, reason: str) -> None:
        with open_at(folder, moment, author=author) as workspace:
            workspace.accept(suite, Acceptance((name,), reason=reason))

    for environment in ("production", "staging", "default"):
        with open_at(folder, at(2, 9), "a11ce00", environment) as workspace:
            workspace.record(suite, sampling=Sampling(2, 0))
    check(at(2, 16), "a11ce00")
    check(at(5, 10), "b22d4f1", score=True, database_down=True)
    check(at(5, 14), "b22d4f1", database_down=False)
    check(at(6, 9), "c33e9a2", price=500, legacy_code=False)
    accept(at(6, 10), "products", "pricing-team", "spring price rise")
    accept(at(6, 11), "coupons", "api-team", "legacy_code was retired in API v2")
    check(at(6, 17), "c33e9a2")
    check(at(7, 9), "d44f0b3", database_down=True, order_discount=False)
    check(at(7, 16), "e55a1c4", database_down=False, order_discount=True, score=False)
    check(at(8, 8), HEAD, "production")
    check(at(8, 9), HEAD, "staging", tier="platinum", currency="USD")
    check(at(8, 10), HEAD, message="We could not charge your card")
    _set_latencies(folder)


def _set_latencies(folder: Path) -> None:
    """Real timings would make the right answers depend on the machine."""
    with closing(sqlite3.connect(folder / "store" / "ledger.sqlite3")) as ledger, ledger:
        ledger.execute("UPDATE responses SET elapsed_ms = 40")
        ledger.execute("DELETE FROM findings WHERE kind = 'latency'")
        ledger.execute(
            "UPDATE responses SET elapsed_ms = 260 WHERE id IN (SELECT responses.id FROM responses "
            "JOIN requests ON requests.id = request_id WHERE name = 'orders' AND "
            "environment = 'default' "
            "ORDER BY responses.id DESC LIMIT 3)"
        )
