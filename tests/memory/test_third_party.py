"""The probes against real parts: Streamlit in Chromium, and LangChain with Redis."""

import json
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.chat import BODY, Rememberer, kinds, quickly, write_suite

pytestmark = pytest.mark.full


@contextmanager
def server(*command):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    process = subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL)
    try:
        for _ in range(600):
            with socket.socket() as knock:
                if knock.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield port
    finally:
        process.terminate()
        process.wait()


def test_a_streamlit_page(chromium, tmp_path):
    pytest.importorskip("streamlit")
    page = Path(__file__).parents[1] / "support" / "streamlit_chat.py"
    quiet = ("--server.headless=true", "--browser.gatherUsageStats=false")
    command = (sys.executable, "-m", "streamlit", "run", page, *quiet, "--server.address=127.0.0.1")
    with server(*command, "--server.port") as port:

        def probed(name, fault=""):
            url = f"http://127.0.0.1:{port}/?user={{{{user}}}}&fault={fault}"
            return quickly(url, name, preset="streamlit", facts=["budget"], artifacts=tmp_path)

        assert kinds(probed("fusion")) == "pass"
        assert kinds(probed({"race": {"messages": 4, "tabs": 2}})) == "pass"
        assert kinds(probed("recall", "session_state")) == {"forgot"}
        assert "the model is down" in probed("recall", "crash").error


@pytest.fixture
def redis():
    client = pytest.importorskip("redis")
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not on PATH")
    with (
        server("redis-server", "--bind", "127.0.0.1", "--save", "", "--port") as port,
        client.Redis("127.0.0.1", port) as connected,
    ):
        yield connected


def langchain_bot(redis, is_atomic):
    from langchain_core.chat_history import BaseChatMessageHistory
    from langchain_core.messages import messages_from_dict, messages_to_dict
    from langchain_core.prompts import ChatPromptTemplate, MessagesPlaceholder
    from langchain_core.runnables.history import RunnableWithMessageHistory
    from langchain_openai import ChatOpenAI

    class Appended(BaseChatMessageHistory):
        def __init__(self, key):
            self.key = key

        @property
        def messages(self):
            return messages_from_dict([json.loads(m) for m in redis.lrange(self.key, 0, -1)])

        def add_messages(self, messages):
            redis.rpush(self.key, *map(json.dumps, messages_to_dict(messages)))

        def clear(self):
            redis.delete(self.key)

    class Rewritten(Appended):
        """Loads the list for a turn, and saves it whole after the model has answered."""

        def __init__(self, key):
            self.key, self.loaded = key, messages_from_dict(json.loads(redis.get(key) or "[]"))

        @property
        def messages(self):
            return self.loaded

        def add_messages(self, messages):
            redis.set(self.key, json.dumps(messages_to_dict([*self.loaded, *messages])))

    prompt = ChatPromptTemplate([MessagesPlaceholder("history"), ("human", "{message}")])
    return RunnableWithMessageHistory(
        prompt | ChatOpenAI(model="scripted"),
        Appended if is_atomic else Rewritten,
        input_messages_key="message",
        history_messages_key="history",
    )


@pytest.mark.parametrize(("is_atomic", "failing"), [(True, []), (False, [("lost_update", None)])])
def test_langchain_with_its_history_in_redis(project, service, model, redis, is_atomic, failing):
    def complete(request):
        *earlier, last = (turn["content"] for turn in request["messages"] if turn["role"] == "user")
        time.sleep(0.05)
        return Rememberer().word(last, earlier)

    def answer(call):
        config = {"configurable": {"session_id": call.json["user"]}}
        return {"reply": chain.invoke({"message": call.json["message"]}, config).content}

    model.script, chain, service["/chat"] = [complete], langchain_bot(redis, is_atomic), answer
    write_suite(f"url: {service.url}/chat\n{BODY}\nreply: $.reply")
    ran = project.check()
    assert ran.failing("support/race") == failing
    assert list(ran.verdicts.values()).count("pass") == len(ran.verdicts) - len(failing)
