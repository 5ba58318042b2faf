"""One session with a bot, below the probes."""

import asyncio
from pathlib import Path

from dejaqa.api.auth import Authenticator
from dejaqa.api.builder import Builder
from dejaqa.api.redaction import Redactor
from dejaqa.errors import CallError
from dejaqa.memory.bots.base import Heard, Identity, Link, Surroundings
from dejaqa.memory.bots.factory import bot_for
from dejaqa.suite.chat.entry import Chat
from dejaqa.suite.model import Suite


def exchange(*messages, **entry):
    """The last reply or error of one session, and what was heard with it."""
    chat = Chat.model_validate({"name": "bot", **entry})
    builder, redactor = Builder(Suite(name="bot"), "default"), Redactor()
    around = Surroundings(builder, redactor, Authenticator(builder, redactor), Path())

    async def talk():
        bot, link = bot_for(chat, around), Link(chat, around, Identity({"user": "ann"}), "s-1")
        await link.start()
        session = await bot.open(link)
        try:
            for message in messages or ["Hello."]:
                reply = await session.say(message, heard := Heard())
        except CallError as error:
            reply = error
        await session.close()
        await link.client.aclose()
        await bot.close()
        return reply, heard

    return asyncio.run(talk())
