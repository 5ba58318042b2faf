"""How events reach the bot. Each is a context manager that stops taking events when it exits."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from aiohttp import web
from slack_bolt import App, BoltRequest
from slack_bolt.adapter.socket_mode.builtin import SocketModeHandler
from slack_sdk.signature import SignatureVerifier

from dejaqa.api.loop import new_loop
from dejaqa.errors import UsageError
from dejaqa.slack.connection import SLACK_ERRORS, SlackError, explain
from dejaqa.slack.manifest import EVENTS_PATH

_PING_SECONDS = 5


@contextmanager
def socket_mode(app: App, app_token: str) -> Iterator[str]:
    """The SDK reconnects by itself when the socket drops or stops answering pings."""
    try:
        url = app.client.apps_connections_open(app_token=app_token)["url"]
    except SLACK_ERRORS as error:
        raise explain(error, "SLACK_APP_TOKEN") from None
    handler = SocketModeHandler(app, app_token, ping_interval=_PING_SECONDS)
    handler.client.wss_uri = url
    try:
        handler.client.connect()
        if not handler.client.is_connected():
            raise SlackError(
                "Slack's WebSocket cannot be reached. Check the firewall, or use --port."
            )
        yield "over Socket Mode"
    finally:
        handler.client.close()


def _routes(app: App, signing_secret: str) -> web.Application:
    verifier = SignatureVerifier(signing_secret)

    async def events(request: web.Request) -> web.Response:
        try:
            body, headers = (await request.read()).decode(), dict(request.headers)
            # Bolt parses the body before it checks the signature, and raises on a bad one.
            is_signed = verifier.is_valid_request(body, headers)
        except (ValueError, TypeError):
            is_signed = False
        if not is_signed:
            return web.json_response({"error": "invalid request"}, status=401)
        reply = await asyncio.to_thread(app.dispatch, BoltRequest(body=body, headers={**headers}))
        return web.Response(
            status=reply.status, body=reply.body.encode(), headers=reply.first_headers()
        )

    async def health(_: web.Request) -> web.Response:
        return web.json_response({"ok": True})

    routes = web.Application()
    routes.add_routes([web.post(EVENTS_PATH, events), web.get("/health", health)])
    return routes


@contextmanager
def http_events(app: App, signing_secret: str, host: str, port: int) -> Iterator[str]:
    """On a loop of its own, so that a running check cannot delay an acknowledgement."""
    loop = new_loop("dejaqa-events")
    runner = web.AppRunner(_routes(app, signing_secret), access_log=None)

    async def start() -> None:
        await runner.setup()
        await web.TCPSite(runner, host, port).start()

    try:
        asyncio.run_coroutine_threadsafe(start(), loop).result()
    except OSError as error:
        raise UsageError(
            f"{host}:{port} cannot be used ({error.strerror}). Pass another --port."
        ) from None
    try:
        yield f"at http://{host}:{runner.addresses[0][1]}{EVENTS_PATH}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
