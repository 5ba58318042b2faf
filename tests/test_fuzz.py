"""Good inputs, damaged at random, give a result or a clear error and never a crash.

`FUZZ_EXAMPLES=20000` runs for some minutes. The curl and `.http` parsers are in tests/importers.
"""

import gzip
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import brotli
import zstandard
from hypothesis import example, given
from hypothesis import strategies as st

from dejaqa.api.builder import Builder
from dejaqa.api.capture import to_response
from dejaqa.api.compression import decompress
from dejaqa.api.personal.pseudonyms import Pseudonyms
from dejaqa.api.redaction import Redactor
from dejaqa.compare.baseline import Variant
from dejaqa.compare.judge import judge
from dejaqa.compare.response import EVENT_STREAM
from dejaqa.compare.rules import Rules
from dejaqa.errors import DejaqaError
from dejaqa.memory.bots.events import Assembly, Splitter, events_in
from dejaqa.suite.chat.wire import Reply
from dejaqa.suite.loader import parse_suite
from dejaqa.suite.text import decode_file

PIECES = [
    *(bytes([byte]) for byte in b"{}[]<>\"':,-&*!#|%@\\\n\r\t \0\xff.$?/=0"),
    *(b"{{", b"}}", b"null", b"1e999", b"\\ud800", b"&#0;", b"\xef\xbb\xbf", b"\xe2\x80\xa8"),
    *(b"\n  - ", b": ", b"[]", b"{}", b"9" * 30, b"token", b"data:", b"\n\n", b"\xc2\xb2"),
]


@st.composite
def damaged(draw, content):
    content = bytearray(content)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(content)))
        content[at : at + draw(st.sampled_from([0, 1, 2, 5, 12, 40]))] = draw(
            st.sampled_from([b"", *PIECES])
        )
    return bytes(content)


BODIES = {
    "application/json": b'{"a": [{"id": 1, "p": 1.50, "at": "2031-05-04T10:00:00Z"}],'
    b' "token": "abcd-1234"}',
    "application/x-ndjson": b'{"id": 1, "a": "x"}\n{"id": 2, "secret": "abcd-1234"}\n',
    "text/xml": b'<?xml version="1.0" encoding="UTF-8"?><r xmlns="u" a="1">'
    b"<item>x</item><password>p</password></r>",
    "text/csv; charset=utf-16": b"id,password\n1,abcd-1234\n",
}


@given(
    st.sampled_from(sorted(BODIES)).flatmap(
        lambda kind: st.tuples(st.just(kind), damaged(BODIES[kind]))
    )
)
def test_a_body_is_judged_and_equals_itself(case):
    def stored(content):
        live = to_response(200, {"content-type": case[0]}, content, datetime.now(UTC))
        return Pseudonyms(lambda: "key").response(Redactor().response(live), ["$..p"])

    good, bad = stored(BODIES[case[0]]), stored(case[1])
    judge([Variant([good])], bad, Rules())
    judge([Variant([bad])], good, Rules())
    assert judge([Variant([bad])], stored(case[1]), Rules()).findings == []


PACKED = {
    "gzip": gzip.compress(b"ab" * 99, mtime=0),
    "br": brotli.compress(b"ab" * 99),
    "zstd": zstandard.compress(b"ab" * 99),
}


@given(
    st.sampled_from(sorted(PACKED)).flatmap(
        lambda name: st.tuples(st.just(name), damaged(PACKED[name]))
    )
)
def test_a_compressed_body_stays_within_its_limit(case):
    with suppress(DejaqaError):
        assert len(decompress(case[1], case[0], 0.001)) <= 0.001 * 2**20


SUITE = b"""name: s
base_url: http://a.test
rate_limit: 10/s
variables: {v: &x [1, "{{$uuid}}"], f: on}
environments: {e: {baseline_from: d, auth: p}}
auth_profiles: {p: {api_key: {header: K, value: k}}}
ready: /up
setup: [{name: a, method: POST, path: /a, json: {b: *x}, capture: {c: $.c}}]
requests:
  - name: b
    path: "/b/{{i}}?c={{c}}"
    each: {i: [1, 2]}
    paginate: {page: p, max_pages: 2}
    known: {path: $.a, ticket: T, until: 2031-05-04}
    tolerance: {$.a: 5%}
    key: {$.r: id}
    expect: {status: 200, values: {header.A: 1}}
    variants: {n: {when: {f: true}}}
  - {name: g, url: "http://u:p@b.test/", graphql: "{ a }", cookies: {a: b}}
  - {name: m, method: PUT, path: /m, multipart: {a: [b, {value: c}]}}
chat:
  - {name: c, path: /c, json: {m: "{{message}}"}, reply: $.r, probes: [long, {race: {repeat: 2}}]}
recall:
  - {name: r, retriever: faiss, embedder: ngram, memories: [{id: a, text: b}],
     queries: [{text: b, top: a}]}
"""


@given(damaged(SUITE))
@example(SUITE)
def test_a_suite_loads_and_builds_or_is_refused_by_name(content):
    file = Path("s.yaml")
    try:
        suite = parse_suite(decode_file(content, file), file)
    except DejaqaError as error:
        assert content != SUITE and str(error).startswith("s.yaml")
        return
    with suppress(DejaqaError):
        list(Builder(suite, "default").fixed_secrets())


STREAMS = {
    EVENT_STREAM: b': hi\r\nevent: a\r\ndata: {"t": "x"}\r\n\r\n'
    b'data: {"t":\ndata: [{"text": "y"}]}\n\ndata: [DONE]\n\n',
    "application/x-ndjson": b'{"t": "x"}\r\n\n{"t": "y", "done": true}\n',
}


@given(
    st.sampled_from(sorted(STREAMS)).flatmap(
        lambda kind: st.tuples(st.just(kind), damaged(STREAMS[kind]))
    ),
    st.integers(1, 30),
)
def test_a_stream_reads_the_same_however_it_is_cut(case, size):
    kind, text = case[0], case[1].decode(errors="replace")

    def reply_of(events):
        assembly = Assembly(Reply(text="$.t"), {}, 1)
        try:
            for event in events:
                assembly.add(event)
            return assembly.text()
        except DejaqaError:
            return None

    splitter = Splitter(kind)
    pieces = [
        event for at in range(0, len(text), size) for event in splitter.feed(text[at : at + size])
    ]
    cut, whole = reply_of(pieces + splitter.finish()), reply_of(events_in(text, kind))
    assert cut == whole or None in (cut, whole)
