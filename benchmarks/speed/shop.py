"""The service under test: 2 KB orders after 20 ms, each with a timestamp and a request id."""

import asyncio
import json
import random
import socket
import sys
import uuid
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

from aiohttp import web

DELAY_SECONDS = 0.02
VANISHING_FIELD = "loyalty_points"
_OPENED = datetime(2021, 1, 1, tzinfo=UTC)
_NAMES = ["Ada", "Bruno", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana", "Ivo", "Jun"]
_CITIES = ["Lisbon", "Osaka", "Denver", "Nairobi", "Tartu", "Quito"]
_GOODS = ["kettle", "lamp", "notebook", "backpack", "headphones", "blanket", "teapot", "tripod"]
_LOOKS = ["Steel", "Walnut", "Compact", "Recycled", "Travel", "Classic"]


def _item(draw: random.Random, number: int) -> dict[str, Any]:
    look, good = draw.choice(_LOOKS), draw.choice(_GOODS)
    return {
        "id": number,
        "sku": f"{good[:3].upper()}-{draw.randrange(10_000, 99_999)}",
        "title": f"{look} {good}",
        "quantity": draw.randint(1, 4),
        "price": draw.randrange(199, 19_999) / 100,
        "in_stock": draw.random() < 0.9,
        "image": f"https://cdn.shop.example/{good}/{draw.randrange(10**6)}.jpg",
        "tags": draw.sample(["sale", "new", "gift", "fragile", "bulky"], 2),
    }


@cache
def order(number: int) -> dict[str, Any]:
    draw = random.Random(number)
    name = draw.choice(_NAMES)
    items = [_item(draw, number * 10 + at) for at in range(8)]
    return {
        "id": number,
        "reference": str(uuid.UUID(int=draw.getrandbits(128), version=4)),
        "status": draw.choice(["paid", "packed", "shipped", "delivered"]),
        "created_at": (_OPENED + timedelta(seconds=draw.randrange(10**8))).isoformat(),
        "currency": "EUR",
        "total": round(sum(item["price"] * item["quantity"] for item in items), 2),
        "coupon": None,
        VANISHING_FIELD: draw.randrange(500),
        "customer": {
            "id": draw.randrange(10**6),
            "name": name,
            "email": f"{name.lower()}{draw.randrange(1000)}@mail.example",
        },
        "shipping": {
            "street": f"{draw.randint(1, 200)} Harbour Road",
            "city": draw.choice(_CITIES),
            "postcode": str(draw.randrange(10_000, 99_999)),
            "note": "Leave it with a neighbour if nobody is home.",
        },
        "items": items,
    }


def body(number: int, lacks: str | None = None, is_live: bool = False) -> str:
    data = {name: value for name, value in order(number).items() if name != lacks}
    now = datetime.now(UTC).isoformat()
    if is_live:
        data["items"] = [item | {"counted_at": now} for item in data["items"]]
    meta = {"request_id": str(uuid.uuid4()), "served_at": now}
    return json.dumps({"data": data, "meta": meta}, separators=(",", ":"))


def archive(megabytes: int, is_live: bool) -> str:
    """As many orders as make one body of that size."""
    now = datetime.now(UTC).isoformat()
    orders = map(order, range(megabytes * 10**6 // len(body(1))))
    listed = [one | {"counted_at": now} if is_live else one for one in orders]
    meta = {"request_id": str(uuid.uuid4()), "served_at": now}
    return json.dumps({"data": listed, "meta": meta}, separators=(",", ":"))


def upgraded(text: str) -> str:
    """Ten findings: four renames, one of them in every item, a lost field and a wrong total."""
    page = json.loads(text)
    data = page["data"]
    renames = [(page["meta"], "request_id", "requestId"), (data, "created_at", "createdAt")]
    renames += [(data, "reference", "number"), *((i, "in_stock", "inStock") for i in data["items"])]
    for owner, old, new in renames:
        owner[new] = owner.pop(old)
    del data[VANISHING_FIELD]
    data["total"] += 100
    return json.dumps(page, separators=(",", ":"))


def serve(listening: socket.socket) -> None:
    """PUT /lacks/NAME drops a field from then on, and DELETE /lacks brings it back.

    PUT and DELETE of /upgrade do the same for `upgraded`.
    """
    lacks: str | None = None
    is_upgraded = False

    async def get_order(request: web.Request) -> web.Response:
        await asyncio.sleep(DELAY_SECONDS)
        text = body(int(request.match_info["number"]), lacks, "stock" in request.query)
        text = upgraded(text) if is_upgraded else text
        return web.json_response(text=text, headers={"X-Request-Id": str(uuid.uuid4())})

    async def get_archive(request: web.Request) -> web.Response:
        text = archive(int(request.match_info["megabytes"]), "stock" in request.query)
        return web.json_response(text=text)

    async def set_lack(request: web.Request) -> web.Response:
        nonlocal lacks
        lacks = request.match_info.get("name")
        return web.Response()

    async def set_upgrade(request: web.Request) -> web.Response:
        nonlocal is_upgraded
        is_upgraded = request.method == "PUT"
        return web.Response()

    app = web.Application()
    app.router.add_route("*", "/upgrade", set_upgrade)
    app.router.add_get("/orders/{number}", get_order)
    app.router.add_get("/archive/{megabytes}", get_archive)
    app.router.add_put("/lacks/{name}", set_lack)
    app.router.add_delete("/lacks", set_lack)
    web.run_app(app, sock=listening, print=None, access_log=None)


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
