"""Server-sent events, as a page of the test service."""

import json

from support.service import Reply


def sse(*events):
    named = (e if isinstance(e, tuple) else ("", e) for e in events)
    text = "".join(
        f"event: {name}\r\n" * bool(name)
        + f"data: {data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)}\r\n\r\n"
        for name, data in named
    )
    return Reply(f": ping\r\n\r\n{text}", headers={"Content-Type": "text/event-stream"})
