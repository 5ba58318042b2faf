"""Keeping the refresh token that an OAuth2 server issues in place of the suite's."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from filelock import AsyncFileLock
from platformdirs import user_state_path

from dejaqa.api.bodies import utf8
from dejaqa.api.redaction import Redactor
from dejaqa.api.routes import Route
from dejaqa.api.tokens import Token, request_token
from dejaqa.errors import WriteError
from dejaqa.suite.auth import OAuth2
from dejaqa.writing import PRIVATE, write_whole


async def refresh(
    grant: OAuth2, route: Route, old: Token | None, redactor: Redactor, warn: Callable[[str], None]
) -> Token:
    """A server may revoke each one that is used. It is kept with the user, as a store is shared."""
    name = hashlib.sha256(utf8(f"{grant.client_id} {grant.refresh_token}")).hexdigest()[:32]
    file, kept = user_state_path("dejaqa") / "refresh-tokens" / name, None
    async with AsyncExitStack() as held:
        with suppress(OSError):
            file.parent.mkdir(0o700, parents=True, exist_ok=True)
            # Two runs that use one token look like its theft, which revokes its successors too.
            await held.enter_async_context(AsyncFileLock(file.with_suffix(".lock")))
            kept = file.read_text(encoding="utf-8")
        newest = kept or (old and old.refresh_token) or grant.refresh_token
        redactor.learn([newest or ""])
        token = await request_token(grant, route, newest)
        if token.refresh_token in (None, newest):
            return Token(token.value, token.good_until, newest)
        try:
            write_whole(file, utf8(token.refresh_token or ""), PRIVATE)
            fate = None if kept else f"Later runs need {file}, which holds it"
        except WriteError as error:
            fate = f"It could not be kept: {str(error).rstrip('.')}"
    if fate:
        warn(
            f"the OAuth2 server issued a new refresh token. {fate}. "
            "On a machine that keeps no files, use client credentials or a token command."
        )
    return token
