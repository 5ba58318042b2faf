"""Which kind of bot an entry describes."""

from __future__ import annotations

import re
from functools import partial

from dejaqa.errors import CallError
from dejaqa.memory.bots.base import Bot, Surroundings
from dejaqa.memory.bots.functions import FunctionBot
from dejaqa.memory.bots.gradio import GradioBot
from dejaqa.memory.bots.http import HttpBot
from dejaqa.suite.chat.entry import Chat, as_http
from dejaqa.suite.chat.wire import Page
from dejaqa.suite.templates import names_in


def bot_for(chat: Chat, around: Surroundings) -> Bot:
    if chat.python:
        return FunctionBot(chat, around, chat.python)
    if page := chat.browser:
        browser = partial(_browser_bot, chat, around, page)
        return GradioBot(chat, around, browser) if page.last_resort else browser()
    address, variables = chat.request.address.strip(), around.builder.variables
    # A variable at the start may hold the scheme.
    if (slot := re.match(r"\{\{.*?\}\}", address)) and all(map(variables.has, names_in(slot[0]))):
        address = variables.text(slot[0], {}) + address[slot.end() :]
    if chat.preset == "chainlit":
        from dejaqa.memory.bots.chainlit import ChainlitBot

        return ChainlitBot(chat, around, as_http(address))
    if chat.websocket or as_http(address) != address:
        from dejaqa.memory.bots.websocket import WebSocketBot

        return WebSocketBot(chat, around, as_http(address))
    return HttpBot(chat, around)


def _browser_bot(chat: Chat, around: Surroundings, page: Page) -> Bot:
    try:
        from dejaqa.memory.bots.browser import BrowserBot
    except ImportError:
        raise CallError(
            'a browser needs Playwright. In a clone, run: pip install ".[browser]"'
        ) from None
    return BrowserBot(chat, around, page)
