"""From bytes on the wire, or in a file, to a Response."""

import hashlib
import re
from datetime import datetime
from json import detect_encoding

from dejaqa.compare.response import Response, media_type_of

_CHARSET = re.compile(r"""charset=["']?([\w.:-]+)""", re.IGNORECASE)
_XML_ENCODING = re.compile(rb"""<\?xml[^>]{0,60}encoding=["']([\w.:-]+)""")
# A byte order mark, or two Latin letters in UTF-16. Binary bodies have zero bytes too.
_UNICODE = re.compile(rb"\xef\xbb\xbf|\xff\xfe|(\0\0)?\xfe\xff|([^\0]\0){2}|(\0[^\0]){2}")
# Services declare these and send the larger set, which browsers allow.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949"}
_TEXTUAL = re.compile(r"text/.*|.*[/+](json|xml|yaml|javascript|x-ndjson|x-www-form-urlencoded)")
_BINARY = re.compile(r"(image|audio|video|font)/(?!svg).*|application/(pdf|zip|gzip|.*protobuf)")


def decode(content: bytes, headers: dict[str, str]) -> str | None:
    """The body as text, or None if it is binary. Baselines hold it, so the order is a format."""
    media_type = media_type_of(headers)
    if content and _BINARY.fullmatch(media_type):
        return None
    declared = _CHARSET.search(headers.get("content-type", ""))
    in_xml = _XML_ENCODING.match(content)
    stated = declared[1] if declared else in_xml and in_xml[1].decode()
    for encoding in (
        _UNICODE.match(content) and detect_encoding(content),
        _SUPERSETS.get((stated or "").lower(), stated),
        "utf-8",
    ):
        try:
            text = content.decode(encoding) if encoding else None
            if text is not None and "\0" not in text and text.encode() is not None:
                return text
        except (UnicodeError, LookupError):
            continue
    # Latin-1 maps every byte, so text in an undeclared charset still compares without loss.
    is_text = _TEXTUAL.fullmatch(media_type) and 0 not in content
    return content.decode("latin-1") if is_text else None


def to_response(
    status: int,
    headers: dict[str, str],
    content: bytes,
    captured_at: datetime,
    method: str = "GET",
    url: str = "",
    elapsed_ms: float = 0.0,
) -> Response:
    """Not yet redacted."""
    text = decode(content, headers)
    binary = text is None
    if text is None:
        text = f"sha256:{hashlib.sha256(content).hexdigest()} ({len(content)} bytes)"
    return Response(status, text, captured_at, headers, binary, method, url, elapsed_ms)
