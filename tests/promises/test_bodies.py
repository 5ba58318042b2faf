"""A baseline holds a body's text, so the same bytes must go on giving the same text."""

import hashlib
import json
from pathlib import Path

from support.service import Reply

XML = '<?xml version="1.0" encoding="gb2312"?>王喆'
# What is sent, its type, and the text that release 0.1 kept. None is binary.
BODIES = [
    ("Köln".encode(), "text/plain", "Köln"),
    ("Köln".encode("utf-8-sig"), "text/plain; charset=iso-8859-1", "Köln"),
    ("Köln".encode("utf-16"), "text/plain; charset=utf-8", "Köln"),
    ("Köln".encode("utf-16-le"), "text/plain", "Köln"),
    ("Köln".encode("utf-16-be"), "application/octet-stream", "Köln"),
    ("Köln".encode("utf-32"), "text/plain", "Köln"),
    ("Köln".encode(), "text/plain; charset=us-ascii", "Köln"),
    ("Köln".encode(), "text/plain; charset=binary", "Köln"),
    ("Köln".encode(), "text/plain; charset=iso-8859-1", "KÃ¶ln"),
    ("Köln".encode("latin-1"), "text/plain; charset=utf-8", "Köln"),
    ("5 €".encode("cp1252"), "text/plain", "5 \x80"),
    ("5 €".encode("cp1252"), 'text/plain; charset="Windows-1252"', "5 €"),
    ("東京①".encode("cp932"), "text/plain; charset=Shift_JIS", "東京①"),
    (XML.encode("gbk"), "text/plain", XML),
    ("Köln".encode("latin-1"), "application/octet-stream", None),
    (b"\x08\x00\x10\x01", "application/octet-stream", None),
    (b"GIF89a", "image/gif", None),
]


def test_bodies_are_decoded_as_the_release_decoded_them(project, service):
    for at, (content, kind, _) in enumerate(BODIES):
        service[f"/{at}"] = Reply(content, headers={"Content-Type": kind})
    project.suite(json.dumps([{"name": f"b{path[1:]}", "path": path} for path in service.pages]))
    project.record("--samples", "1")
    project.run("baseline", "export", "baselines")
    for at, (content, _, text) in enumerate(BODIES):
        (kept,) = json.loads(Path(f"baselines/shop/default/b{at}.json").read_bytes())["variants"]
        digest = f"sha256:{hashlib.sha256(content).hexdigest()} ({len(content)} bytes)"
        assert (kept.get("binary") or "".join(kept["lines"])) == (text or digest), at
