"""The demo shop. Like a real service, it never gives the same bytes twice."""

from __future__ import annotations

import json
import random
import re
import secrets
import threading
import time
import uuid
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any, Self

RELEASES = {
    1: "as first recorded",
    2: "adds `score` to the profile",
    3: "drops `score`, changes a price and shows an order to any user",
    4: "stops sending `Cache-Control: no-store`",
}
PASSWORDS = {"ada": "demo-password-1", "grace": "demo-password-2"}
_PRICES = {"pen": 450, "ink": 900, "pad": 1250}

Reply = tuple[int, dict[str, Any] | str]


class Shop(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.release = 1
        self._users: dict[str, str] = {}
        self._orders: dict[str, dict[str, Any]] = {}
        for user in PASSWORDS:
            self._place(user, {"sku": "pad", "quantity": 2})

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def answer(self, route: str, token: str, sent: dict[str, Any]) -> Reply:
        if route == "GET /openapi.yaml":
            return 200, files(__package__).joinpath("openapi.yaml").read_text(encoding="utf-8")
        if (found := re.fullmatch(r"POST /release/([0-9])", route)) and int(found[1]) in RELEASES:
            self.release = int(found[1])
            return 200, {"release": self.release, "what": RELEASES[self.release]}
        if route == "POST /login":
            return self._log_in(sent)
        if route == "GET /products":
            return 200, self._products()
        if not (user := self._users.get(token)):
            return 401, {"error": "log in first"}
        if route == "GET /profile":
            return 200, self._profile(user)
        if route == "GET /orders":
            return 200, {"orders": [o for o in [*self._orders.values()] if o["owner"] == user]}
        if route == "POST /orders":
            return self._place(user, sent)
        method, _, key = route.partition(" /orders/")
        if order := self._orders.get(key):
            if method == "GET" and (order["owner"] == user or self.release == 3):
                return 200, order
            if method == "DELETE" and order["owner"] == user:
                self._orders.pop(key, None)
                return 200, {"cancelled": True}
        return 404, {"error": "not found"}

    def _log_in(self, sent: dict[str, Any]) -> Reply:
        if (sent.get("user"), sent.get("password")) not in [*PASSWORDS.items()]:
            return 401, {"error": "wrong user or password"}
        self._users[token := secrets.token_urlsafe(24)] = sent["user"]
        return 200, {"access_token": token, "expires_in": 900}

    def _profile(self, user: str) -> dict[str, Any]:
        return {
            "name": user.title(),
            "tier": "gold",
            **({"score": 71} if self.release == 2 else {}),
            "request_id": str(uuid.uuid4()),
            "served_at": datetime.now(UTC).isoformat(),
        }

    def _products(self) -> dict[str, Any]:
        started = time.perf_counter()
        prices = _PRICES | ({"ink": 90} if self.release == 3 else {})
        items = [{"sku": sku, "price_cents": cents} for sku, cents in prices.items()]
        random.shuffle(items)
        return {"items": items, "took_ms": (time.perf_counter() - started) * 1000}

    def _place(self, user: str, sent: dict[str, Any]) -> Reply:
        sku, quantity = sent.get("sku"), sent.get("quantity")
        if sku not in [*_PRICES] or not isinstance(quantity, int) or quantity < 1:
            return 422, {"error": "an order needs a known sku, and a quantity of 1 or more"}
        key, now = str(uuid.uuid4()), datetime.now(UTC).isoformat()
        order = {"id": key, "owner": user, "sku": sku, "quantity": quantity, "created_at": now}
        self._orders[key] = order
        return 201, order


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Shop

    def do_GET(self) -> None:
        status, reply = self.server.answer(
            f"{self.command} {self.path.partition('?')[0]}",
            self.headers.get("Authorization", "").removeprefix("Bearer "),
            self._sent(),
        )
        kind, text = ("yaml", reply) if isinstance(reply, str) else ("json", json.dumps(reply))
        body = f"{text.rstrip()}\n".encode()
        self.send_response(status)
        self.send_header("Content-Type", f"application/{kind}")
        self.send_header("Content-Length", str(len(body)))
        if self.server.release != 4:
            self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_DELETE = do_GET

    def _sent(self) -> dict[str, Any]:
        try:
            sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length") or 0)))
        except ValueError:
            return {}
        return sent if isinstance(sent, dict) else {}

    def log_message(self, *_: Any) -> None:
        return
