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
    2: "adds `score` to users",
    3: "drops `score`, writes quantities as floats and changes a price",
}
_USERS = {1: ("Ada", "gold", 71), 7: ("Grace", "iron", 12), 42: ("Linus", "gold", 55)}
_PRODUCTS = [("pen", 450), ("ink", 900), ("pad", 1250)]

Reply = tuple[int, dict[str, Any]]


class Shop(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.release = 1
        self._tokens: set[str] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}"

    def suite_text(self) -> str:
        text = files(__package__).joinpath("shop.yaml").read_text(encoding="utf-8")
        return text.replace("http://127.0.0.1:8000", self.url)

    def answer(self, method: str, path: str, authorization: str) -> Reply:
        route = f"{method} {path.partition('?')[0]}"
        if route == "POST /login":
            self._tokens.add(token := secrets.token_urlsafe(24))
            return 200, {"access_token": token, "expires_in": 900}
        if (found := re.fullmatch(r"POST /release/(\d)", route)) and int(found[1]) in RELEASES:
            self.release = int(found[1])
            return 200, {"release": self.release, "what": RELEASES[self.release]}
        if (found := re.fullmatch(r"GET /users/(\d{1,9})", route)) and int(found[1]) in _USERS:
            if authorization.removeprefix("Bearer ") not in self._tokens:
                return 401, {"error": "log in first"}
            return 200, self._user(int(found[1]))
        if route == "GET /products":
            return 200, self._products()
        if route == "GET /orders":
            return 200, self._orders()
        return 404, {"error": "no such page"}

    def _user(self, number: int) -> dict[str, Any]:
        name, tier, score = _USERS[number]
        return {
            "id": number,
            "name": name,
            "tier": tier,
            **({"score": score} if self.release == 2 else {}),
            "request_id": str(uuid.uuid4()),
            "served_at": datetime.now(UTC).isoformat(),
        }

    def _products(self) -> dict[str, Any]:
        started = time.perf_counter()
        prices = dict(_PRODUCTS) | ({"ink": 90} if self.release == 3 else {})
        items = [{"sku": sku, "price_cents": cents} for sku, cents in prices.items()]
        random.shuffle(items)
        return {"items": items, "took_ms": (time.perf_counter() - started) * 1000}

    def _orders(self) -> dict[str, Any]:
        as_number = float if self.release == 3 else int
        return {
            "orders": [
                {
                    "id": 1001 + at,
                    "sku": sku,
                    "quantity": as_number(at + 2),
                    "synced": int(time.time()),
                }
                for at, (sku, _) in enumerate(_PRODUCTS)
            ]
        }


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Shop

    def do_GET(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length") or 0))
        status, reply = self.server.answer(
            self.command, self.path, self.headers.get("Authorization", "")
        )
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_: Any) -> None:
        return
