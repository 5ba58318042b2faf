"""What arrives on each side of the proxy, byte for byte."""

import gzip
import random
import socket
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import httpx
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from websockets.sync.client import connect
from websockets.sync.server import serve

from dejaqa.proxy import recording
from dejaqa.proxy.addresses import read_target
from dejaqa.proxy.server import Proxy
from support.servers import free_port
from support.service import Reply, Service

GET = b"GET /item HTTP/1.1\r\nHost: shop.test\r\n\r\n"
OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"
CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"


@contextmanager
def proxy_for(url):
    warnings = []
    with Proxy(read_target(url)[0], 0, warnings.append) as proxy:
        proxy.warnings, proxy.url = warnings, proxy.address.origin
        yield proxy


def dial(proxy):
    return socket.create_connection(("127.0.0.1", proxy.address.port), 20)


def entries(proxy):
    return list(proxy.recording.entries(proxy.rewriter))


def take(end, size=None):
    """That many bytes, or all up to the end."""
    data = b""
    while len(data) != size and (piece := end.recv(size - len(data) if size else 2**16)):
        data += piece
    return data


@dataclass
class Wire:
    """The test plays both the client and the target."""

    proxy: Proxy
    listener: socket.socket
    client: socket.socket
    target: socket.socket = None

    def up(self, data, arrives=None):
        self.client.sendall(data)
        if not self.target:
            self.target = self.listener.accept()[0]
            self.target.settimeout(20)
        assert take(self.target, len(arrives or data)) == (arrives or data)

    def down(self, data):
        self.target.sendall(data)
        assert take(self.client, len(data)) == data


@contextmanager
def wired():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(20)
        with proxy_for(f"http://127.0.0.1:{listener.getsockname()[1]}") as proxy:
            client = dial(proxy)
            wire = Wire(proxy, listener, client)
            with client:
                yield wire
            if wire.target:
                wire.target.close()


def test_messages_of_every_framing_pass_unchanged_over_one_connection():
    zipped = gzip.compress(b'{"id": 7}')
    talk = [
        (
            "GET //a/../b%2f%zz/é?z=1&a=%7e+b&z HTTP/1.1\r\nx-b: 1\r\nHOST: shop.test\r\nX-B: 2\r\n"
            "Connection: Keep-Alive\r\n\r\n".encode(),
            b"HTTP/1.1 200 Cr\xe9\xe9\r\nset-cookie: a=1\r\nX: \xff\r\nSet-Cookie: b=2; Secure\r\n"
            b"Big: " + b"x" * 40_000 + b"\r\ncontent-length: 0\r\n\r\n",
        ),
        (GET.replace(b"GET", b"HEAD"), b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n"),
        (GET, b"HTTP/1.1 204\r\n\r\n"),
        (GET, b"HTTP/1.1 304 Not Modified\r\nContent-Length: 99\r\n\r\n"),
        (GET, b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + OK),
        (
            b"POST /a HTTP/1.1\r\nHost: shop.test\r\nTransfer-Encoding: chunked\r\n\r\n"
            b"2;note=x\r\nab\r\n001\r\nc\r\n0\r\nSum: 1\r\n\r\n",
            b"HTTP/1.1 201 Created\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n"
            b"%X\r\n%s\r\n0\r\nSum: 2\r\n\r\n" % (len(zipped), zipped),
        ),
        (b"GET /old HTTP/1.0\r\n\r\n", b"HTTP/1.0 200 OK\r\n\r\nup to the end"),
    ]
    with wired() as wire:
        for request, response in talk:
            wire.up(request)
            wire.down(response)
        wire.target.close()
        assert take(wire.client) == b""
    first, *_, posted, old = found = entries(wire.proxy)
    assert [entry["response"]["status"] for entry in found] == [200, 200, 204, 304, 200, 201, 200]
    assert first["request"]["url"].endswith("//a/../b%2f%zz/%C3%A9?z=1&a=%7e+b&z")
    assert posted["request"]["postData"]["text"] == "abc"
    assert posted["response"]["content"]["text"] == '{"id": 7}'
    assert old["response"]["content"]["text"] == "up to the end"
    assert not any("_resourceType" in entry for entry in found)


@given(st.lists(st.binary(min_size=1, max_size=20), max_size=4), st.integers(1, 60))
def test_pipelined_requests_are_told_apart_wherever_the_packets_end(chunks, step):
    body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks) + b"0\r\n\r\n"
    sent = b"PUT /a HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n" + body + GET
    with wired() as wire:
        wire.client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        *pieces, last = (sent[at : at + step] for at in range(0, len(sent), step))
        for piece in pieces:
            wire.client.sendall(piece)
        wire.up(last, arrives=sent)
        wire.down(CHUNKED + body + OK)
    put, get = entries(wire.proxy)
    content = put["response"]["content"]
    kept = content["text"].encode() if isinstance(content["text"], str) else content["text"]
    assert kept == b"".join(chunks)
    assert get["response"]["content"]["text"] == "{}"


@given(st.integers(0, len(GET) - 1), st.binary(min_size=1, max_size=4))
def test_a_damaged_request_is_relayed_or_refused(at, damage):
    with Service() as service, proxy_for(service.url) as proxy, dial(proxy) as client:
        client.sendall(GET[:at] + damage + GET[at + 1 :] + b"\r\n\r\n")
        client.shutdown(socket.SHUT_WR)
        assert take(client).startswith(b"HTTP/1.1 ")
    assert len(entries(proxy)) + len(proxy.warnings) + len(proxy.recording.gaps) >= 1


def test_the_target_decides_whether_a_body_may_follow():
    head = b"PUT /a HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n"
    with wired() as wire:
        wire.up(head)
        wire.down(b"HTTP/1.1 100 Continue\r\n\r\n")
        wire.up(b"{}")
        wire.down(OK)
        wire.up(head)
        wire.down(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
    assert [entry["response"]["status"] for entry in entries(wire.proxy)] == [200]
    assert "not sent whole (1 request): PUT /a" in wire.proxy.recording.warnings()[0]


def test_a_stream_passes_event_by_event_and_ends_when_the_client_leaves():
    with wired() as wire:
        wire.up(GET)
        wire.down(CHUNKED)
        for _ in range(3):
            wire.down(b"3\r\n{}\n\r\n")
        wire.client.close()
        assert take(wire.target) == b""
    assert entries(wire.proxy)[0]["_resourceType"] == "eventsource"


def test_a_stream_that_is_open_at_the_end_does_not_hold_the_proxy_up():
    with ExitStack() as ends:
        with wired() as wire:
            wire.up(GET)
            wire.down(CHUNKED + b"3\r\n{}\n\r\n")
            client = ends.enter_context(wire.client.dup())
            ends.enter_context(wire.target.dup())
        assert take(client) == b""
    assert entries(wire.proxy)[0]["response"]["content"]["text"] == "{}\n"


def test_a_response_that_breaks_off_reaches_the_client_broken():
    with wired() as wire:
        wire.up(GET)
        wire.down(CHUNKED + b"5\r\nab")
        wire.target.close()
        assert take(wire.client) == b""


def test_large_bodies_pass_whole_and_are_not_kept(service):
    large = random.Random(1).randbytes(recording.BODY_MB * 2**20 + 1)
    service["/files"] = lambda call: call.body or large
    service["/bomb"] = Reply(gzip.compress(bytes(len(large))), headers={"Content-Encoding": "gzip"})
    with proxy_for(service.url) as proxy, httpx.Client(base_url=proxy.url, verify=False) as client:
        assert client.put("/files", content=large).content == large
        assert client.get("/files").content == large
        assert len(client.get("/bomb").content) == len(large)
    put, *_ = found = entries(proxy)
    assert put["request"]["bodySize"] == len(large) and "postData" not in put["request"]
    assert [entry["response"]["content"]["text"] for entry in found] == ["", "", ""]
    upload, downloads = proxy.recording.warnings()
    assert upload.endswith("(1 request): PUT /files")
    assert downloads.endswith("(3 requests): PUT /files, GET /files, GET /bomb")


def test_all_bodies_together_are_bounded_and_a_repeated_one_is_kept_once(service, monkeypatch):
    monkeypatch.setattr(recording, "ALL_BODIES_MB", 1)
    service["/blob"] = lambda call: random.Random(call.path).randbytes(300_000)
    service["/login"] = {"token": "t"}
    with proxy_for(service.url) as proxy, httpx.Client(base_url=proxy.url, verify=False) as client:
        for seed in "11231":
            client.get(f"/blob?secret={seed}")
        client.get("/login")
    kept = [bool(entry["response"]["content"]["text"]) for entry in entries(proxy)]
    assert kept == [True, True, True, False, True, True]
    assert proxy.recording.warnings()[0].endswith("(1 request): GET /blob")


def test_a_websocket_passes_both_ways():
    def shout(peer):
        peer.send("hello")
        for message in peer:
            peer.send(message.upper())

    with serve(shout, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with (
            proxy_for(f"http://127.0.0.1:{server.socket.getsockname()[1]}") as proxy,
            connect(f"ws://{proxy.address.authority}/live", proxy=None) as peer,
        ):
            peer.send(b"a" * 200_000)
            assert [peer.recv(20), peer.recv(20)] == ["hello", b"A" * 200_000]
    assert [entry["_resourceType"] for entry in entries(proxy)] == ["websocket"]


def test_http_goes_on_after_an_upgrade_that_was_declined():
    with wired() as wire:
        for _ in range(2):
            wire.up(b"GET / HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n\r\n")
            wire.down(OK)
    assert len(entries(wire.proxy)) == 2


def test_clients_are_served_at_once(service):
    together = threading.Barrier(12)
    service["/n"] = lambda call: {"path": call.path, "turn": together.wait(20)}
    with (
        proxy_for(service.url) as proxy,
        httpx.Client(base_url=proxy.url, verify=False, timeout=30) as client,
        ThreadPoolExecutor(12) as pool,
    ):
        paths = [f"/n?{n}" for n in range(12)]
        assert list(pool.map(lambda path: client.get(path).json()["path"], paths)) == paths
    found = entries(proxy)
    assert len(found) == 12
    for entry in found:
        assert f'{entry["request"]["url"].removeprefix(service.url)}"' in str(entry["response"])


def test_an_https_target_must_be_trusted(monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path("ca.pem")
    trustme.CA().cert_pem.write_to_path("other.pem")
    service = Service()
    service.socket = context.wrap_socket(service.socket, server_side=True)
    url = service.url.replace("http", "https")
    service["/in"] = Reply("", 302, {"Location": f"{url}/me", "Set-Cookie": "id=1; Secure"})
    service["/me"] = lambda call: call.headers["cookie"]
    with service, httpx.Client(follow_redirects=True, verify=False) as client:
        monkeypatch.setenv("SSL_CERT_FILE", "other.pem")
        with proxy_for(url) as proxy:
            assert client.get(f"{proxy.url}/in").status_code == 502
        assert "SSL_CERT_FILE" in proxy.warnings[0]
        monkeypatch.setenv("SSL_CERT_FILE", "ca.pem")
        with proxy_for(url) as proxy:
            assert client.get(f"{proxy.url}/in").text == "id=1"
    assert [entry["request"]["url"] for entry in entries(proxy)] == [f"{url}/in", f"{url}/me"]


def test_a_target_that_is_down_gives_a_502_that_is_not_captured():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with proxy_for(f"http://127.0.0.1:{silent.getsockname()[1]}") as proxy:
            for _ in range(2):
                reply = httpx.post(proxy.url, content=bytes(500_000), verify=False)
                assert reply.status_code == 502 and "Is the service running?" in reply.text
    assert len(proxy.warnings) == 1 and entries(proxy) == []


@pytest.mark.parametrize("answer", [b"", b"-ERR unknown command\r\n"])
def test_a_target_that_speaks_no_http_gives_a_502(answer):
    with wired() as wire:
        wire.up(GET)
        wire.target.sendall(answer)
        wire.target.close()
        assert take(wire.client).startswith(b"HTTP/1.1 502 ")
    assert entries(wire.proxy) == []


def test_nothing_is_forwarded_but_to_the_target(service, monkeypatch):
    def status(line, host):
        with dial(proxy) as client:
            client.sendall(f"{line} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n".encode())
            return int(take(client, 12)[-3:])

    with Service() as other, proxy_for(service.url) as proxy:
        for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        host = other.url.removeprefix("http://")
        for line in (f"GET {other.url}/a", f"CONNECT {host}", f"GET @{host}/a", "CONNECT /a"):
            assert status(line, host) == 403
        assert service.calls == []
        for line in (f"GET //{host}/a", "GET /a", f"GET {service.url}/a", f"GET {proxy.url}?a"):
            assert status(line, host) == 404
    assert [call.path for call in service.calls[1:]] == ["/a", "/a", "/?a"]
    assert other.calls == []
    assert all(entry["request"]["url"].startswith(f"{service.url}/") for entry in entries(proxy))


def test_it_listens_on_loopback_alone_and_answers_tls_at_once(service):
    port = free_port()
    with Proxy(read_target(service.url)[0], port, lambda _: None) as proxy:
        assert proxy._socket.getsockname() == ("127.0.0.1", port)
        with dial(proxy) as client:
            client.sendall(b"\x16\x03\x01\x02\x00")
            assert take(client).startswith(b"HTTP/1.1 400 ")
