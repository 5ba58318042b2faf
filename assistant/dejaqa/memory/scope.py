"""Whose memory a bot keeps: each user's, or for want of users, each session's."""

from __future__ import annotations

import re
from collections.abc import Iterator

from dejaqa.memory.bots.base import Bot
from dejaqa.suite.chat.entry import MESSAGES, SESSION, USER, as_http

_PERSON = re.compile(r"user|account|customer|e-?mail|auth|cookie|token(?!s)", re.IGNORECASE)


def is_per_session(bot: Bot) -> bool:
    """A bot that cannot know who is speaking must keep its sessions apart."""
    if bot.chat.scope:
        return bot.chat.scope == "session"
    return _has_sessions(bot) and not _names_someone(bot)


def _has_sessions(bot: Bot) -> bool:
    chat, address = bot.chat, bot.chat.url or ""
    is_connected = bool(chat.browser or chat.websocket or as_http(address) != address)
    return is_connected or bot.sends(SESSION) or bot.sends(MESSAGES)


def _names_someone(bot: Bot) -> bool:
    chat, suite = bot.chat, bot.around.builder.suite
    logins = [step for step in chat.start if SESSION not in step.capture]
    if bot.sends(USER) or chat.accounts or logins or (chat.browser and chat.browser.login):
        return True
    if chat.python:
        return False
    names = _keys([suite.headers, chat.headers, chat.query, chat.form, chat.json_body])
    is_logged_in = chat.auth or suite.auth or chat.cookies or suite.cookies
    return bool(is_logged_in) or any(map(_PERSON.search, [chat.request.address, *names]))


def _keys(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from map(str, value)
        value = list(value.values())
    if isinstance(value, list):
        for member in value:
            yield from _keys(member)
