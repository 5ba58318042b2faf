"""HAR entries, from a browser's file or from a proxy: the API calls among all that was fetched."""

from __future__ import annotations

import base64
import hashlib
import mimetypes
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any
from urllib.parse import quote_plus, urlencode

from dejaqa.compare.response import bare_type
from dejaqa.importers import messages
from dejaqa.importers.browser import Stripping, drop_browser_noise, is_from_browser, is_tracker
from dejaqa.importers.documents import Table, decoded, table, tables, text
from dejaqa.importers.draft import Call, Draft
from dejaqa.importers.recording.exchanges import Answer
from dejaqa.importers.recording.session import ASSETS, PAGES, Session
from dejaqa.suite.templates import literal

_API_TYPES = ("xhr", "fetch")
_ASSET_MEDIA = re.compile(
    r"(image|font|audio|video)/|[^;]*(css|script|font|wasm|[/-]manifest\+json)"
)
_ASSET_PATH = re.compile(r"\.(m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|ttf|otf|mp4)$")
# Any other binary body is a message, as in protobuf, and may hold a password.
_FILE_MEDIA = re.compile(r"(image|audio|video|font)/.*|.*(pdf|zip|tar|octet-stream|document|sheet)")
_ENCODED = re.compile(r"([\w.~*!'()+-]|%[\dA-Fa-f]{2})*", re.ASCII)
Files = dict[str, bytes]
"""Uploads, by their path from the suite's folder."""


def read_har(log: Table, draft: Draft) -> None:
    draft.format = "HAR"
    entries = tables(log.get("entries"))
    # Some tools list them as they ended, or page by page.
    with suppress(ValueError, TypeError):
        entries = sorted(
            entries, key=lambda e: datetime.fromisoformat(e.get("startedDateTime", ""))
        )
    stripping = Stripping()
    read_entries(entries, Session(draft, keeps_writes=False), None, stripping)
    stripping.report(draft)


def read_entries(
    entries: Iterable[Table],
    session: Session,
    files: Files | None,
    stripping: Stripping | None = None,
) -> int:
    """Gives the number of clean-up steps. Without `files`, a binary body is left out."""
    draft = session.draft
    for entry in entries:
        call = _read_request(table(entry.get("request")), draft, files)
        answer = _read_response(table(entry.get("response")))
        reason = _why_not(entry, call, answer)
        if stripping:
            stripping.watch(call, answer, is_wanted=not reason)
        is_test = session.keeps_writes and not is_from_browser(call)
        # A page may give a token, and a test may download what it has uploaded.
        if reason in ("", PAGES) or (reason == ASSETS and (is_test or answer.cookies)):
            drop_browser_noise(call, draft, keeps_conditions=is_test)
            if is_test and call.header("accept") is None:
                call.sent.setdefault("headers", {})["Accept"] = ""
            session.add(call, answer, "" if is_test and reason == PAGES else reason, is_test)
        else:
            session.leave_out(call, reason)
    return session.finish()


def _why_not(entry: Table, call: Call, answer: Answer) -> str:
    kind, origin = text(entry.get("_resourceType")).lower(), messages.ORIGIN.match(call.url)
    if origin and is_tracker(origin[0]):
        return "trackers"
    if call.method == "OPTIONS" and call.header("access-control-request-method"):
        return "CORS preflights"
    if "event-stream" in answer.media or kind in ("websocket", "eventsource"):
        return "streams"
    if not (origin and origin[0].lower().startswith("http")):
        return "addresses that are not HTTP"
    if call.method not in ("GET", "HEAD"):
        return "" if kind not in ("ping", "beacon", "cspviolationreport") else "trackers"
    is_data = answer.media.endswith("json") and kind in _API_TYPES
    is_named = _ASSET_PATH.search(messages.path_of(call.url)) and not is_data
    if (
        is_named
        or _ASSET_MEDIA.match(answer.media)
        or kind not in ("", "document", "other", *_API_TYPES)
    ):
        return ASSETS
    is_redirect = kind == "document" and 300 <= answer.status < 400
    return PAGES if is_redirect or ("html" in answer.media and kind not in _API_TYPES) else ""


def _content(holder: Table) -> str | bytes:
    """The proxy gives bytes as they are, where a file has them in base64."""
    content = holder.get("text")
    if holder.get("encoding") == "base64":
        with suppress(ValueError):
            content = base64.b64decode(text(content))
    return decoded(content) if isinstance(content, bytes) else text(content)


def _pairs(rows: Any) -> list[tuple[str, str]]:
    return [(text(row.get("name")), text(row.get("value"))) for row in tables(rows)]


def _size(holder: Table, key: str) -> int:
    return int(written) if re.fullmatch(r"[0-9]{1,15}", written := text(holder.get(key))) else 0


def _read_response(response: Table) -> Answer:
    # Firefox and Chrome put repeated headers into one value, a line each.
    headers = [
        (name.lower(), line.strip())
        for name, value in _pairs(response.get("headers"))
        for line in value.splitlines()
    ]
    named = dict(headers)
    if "set-cookie" not in named:
        headers += [("set-cookie", f"{n}={value}") for n, value in _pairs(response.get("cookies"))]
    if "location" not in named and (target := text(response.get("redirectURL"))):
        headers.append(("location", target))
    holder, status = table(response.get("content")), _size(response, "status")
    media = text(holder.get("mimeType")) or named.get("content-type", "")
    content = _content(holder)
    is_lost = not content and (_size(holder, "size") or ("text" not in holder and "json" in media))
    body = content.decode("latin-1") if isinstance(content, bytes) else content
    return Answer(status, headers, bare_type(media), None if is_lost and status != 204 else body)


def _read_request(request: Table, draft: Draft, files: Files | None) -> Call:
    call = Call("", text(request.get("method")).strip().upper() or "GET")
    url = text(request.get("url"))
    if "?" not in url and (listed := _pairs(request.get("queryString"))):
        url = f"{url.partition('#')[0]}?{urlencode(listed, safe='%', errors='replace')}"
    messages.set_url(call, literal(url))
    messages.add_headers(call, [(n, literal(value)) for n, value in _pairs(request.get("headers"))])
    if "cookies" not in call.sent and not call.header("cookie") and request.get("cookies"):
        cookies = "; ".join(map("=".join, _pairs(request["cookies"])))
        messages.add_headers(call, [("Cookie", literal(cookies))])
    posted = table(request.get("postData"))
    content, params = _content(posted), tables(posted.get("params"))
    if content or params:
        call.default_header("Content-Type", literal(text(posted.get("mimeType"))))
    if isinstance(content, bytes):
        _read_binary(content, call, f"{draft.output.stem}.files", files)
    elif content:
        messages.set_body(call, literal(content))
    elif messages.media_type(call) == messages.MULTIPART and params:
        for param, (name, value) in zip(params, _pairs(params), strict=True):
            file, media = text(param.get("fileName")), text(param.get("contentType"))
            messages.add_part(call, name, value=literal(value), filename=file, content_type=media)
    elif params:
        call.default_header("Content-Type", messages.FORM)
        messages.set_body(call, literal(_form(_pairs(params), _size(request, "bodySize"))))
    elif _size(request, "bodySize"):
        _hold_back(call, "The recording lacks its body. Add it")
    call.name = messages.default_name(call)
    return call


def _form(params: list[tuple[str, str]], size: int) -> str:
    """Chrome leaves `params` encoded, and Firefox does not. The size tells, or their looks."""
    as_given = "&".join(map("=".join, params))
    encoded = "&".join(
        "=".join(quote_plus(part, safe="*", errors="replace") for part in pair) for pair in params
    )
    could_be_encoded = all(_ENCODED.fullmatch(value) for _, value in params)
    if size in (len(as_given), len(encoded)):
        return as_given if size == len(as_given) and not re.search(r"\s", as_given) else encoded
    return as_given if could_be_encoded and not re.search(r"=\+", as_given) else encoded


def _hold_back(call: Call, why: str) -> None:
    call.extras["skip"] = True
    call.note(f"{why}, then remove `skip`")


def _read_binary(content: bytes, call: Call, folder: str, files: Files | None) -> None:
    def saved(upload: bytes, media: str) -> str:
        name = hashlib.sha256(upload).hexdigest()[:12] + (mimetypes.guess_extension(media) or "")
        (files if files is not None else {})[f"{folder}/{name}"] = upload
        return f"{folder}/{name}"

    media = messages.media_type(call)
    if media == messages.FORM:
        messages.set_body(call, quote_plus(content, safe="%&=+*"))
    elif files is not None and media == messages.MULTIPART:
        messages.set_body(call, literal(content.decode(errors="surrogateescape")))
        for part in (part for parts in call.sent.get("multipart", {}).values() for part in parts):
            if isinstance(part, dict) and re.search("[\udc80-\udcff]", part["value"]):
                upload = part.pop("value").replace("\\{{", "{{").encode(errors="surrogateescape")
                part["file"] = saved(upload, part.get("content_type", ""))
    elif files is not None and _FILE_MEDIA.fullmatch(media):
        call.sent["body_file"] = saved(content, media)
    if call.sent.keys().isdisjoint(("form", "multipart", "body_file")) and media != messages.FORM:
        call.sent.pop("body", None)
        _hold_back(call, "Its body is binary, and is left out. Save it and name it in `body_file`")
