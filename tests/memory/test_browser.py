import json
import re
from pathlib import Path
from urllib.parse import unquote
from zipfile import ZipFile

import pytest

from dejaqa.context.options import Options
from dejaqa.demo.chat_service import ChatService
from dejaqa.errors import CallError
from dejaqa.workspace import Workspace
from support.chat import Rememberer, kinds, quickly, write_suite
from support.service import Reply, Service

pytestmark = pytest.mark.usefixtures("chromium")
PAGE = {"input": "#message", "messages": "#log p", "error": ".error", "quiet": 0.15}
STREAM = {"text": "$.delta", "end": {"$.done": "true"}}
HTML = {"Content-Type": "text/html"}
LOGIN_PAGE = """<!doctype html>{extra}
<form id=login action=/login method=post><input name=name><input name=pw type=password>
<button>Log in</button></form>"""
CHAT_PAGE = """<!doctype html>{extra}<div id=log></div><input id=message><button>Send</button>
<script>
document.querySelector("button").onclick = () => {{
  const bubble = log.appendChild(document.createElement("p")), call = new XMLHttpRequest();
  bubble.textContent = "Thinking...";
  call.open("POST", "/chat");
  call.onload = () => bubble.textContent = JSON.parse(call.response).reply || "Hm.";
  call.send(message.value);
}};
</script>"""

EVENT_SOURCE_PAGE = """<!doctype html><input><script>
document.querySelector("input").onchange = ({ target }) => {
  const source = new EventSource("/events?q=" + encodeURIComponent(target.value));
  source.addEventListener("text", () => {});
  source.onmessage = () => source.close();
};
</script>"""


@pytest.fixture
def bot():
    with ChatService(delay=0.3) as running:
        yield running


@pytest.mark.full
def test_a_failed_probe_keeps_a_screenshot_and_a_trace(bot, tmp_path):
    settings = {"browser": PAGE, "facts": ["budget"], "artifacts": tmp_path / "kept"}
    url = bot.url + "/?user={{user}}"
    assert kinds(quickly(url, **settings)) == "pass" and not (tmp_path / "kept").exists()
    bot.switch("no_persistence")
    result = quickly(url, **settings)
    screenshot, trace = (Path(e.path) for e in result.exhibits if e.kind == "artifact")
    assert kinds(result) == {"forgot"} and screenshot.read_bytes().startswith(b"\x89PNG")
    assert b"What is my budget" in ZipFile(trace).read("trace.trace")


@pytest.mark.full
@pytest.mark.parametrize(("via", "traffic"), [("sse", "/chat/sse"), ("ws", "/chat/ws")])
def test_the_reply_is_read_from_the_pages_traffic(bot, via, traffic, tmp_path):
    page = {"input": "#message", "traffic": traffic, "quiet": 0.1}
    settings = {"browser": page, "reply": STREAM, "language": "zh", "facts": ["budget"]}
    assert kinds(quickly(f"{bot.url}/?via={via}&user={{{{user}}}}", **settings)) == "pass"


@pytest.mark.full
def test_the_reply_is_read_from_an_event_source(service):
    remembering = Rememberer()
    service["/"] = Reply(EVENT_SOURCE_PAGE, headers=HTML)

    def events(call):
        reply = remembering(unquote(call.path.partition("=")[2]), "", "")
        stream = f"event: text\ndata: {reply}\n\ndata: END\n\n"
        return Reply(stream, headers={"Content-Type": "text/event-stream"})

    service["/events"] = events
    page = {"input": "input", "traffic": "/events", "quiet": 0.1}
    assert kinds(quickly(service.url, browser=page, reply={"end": "END"}, facts=["name"])) == "pass"


@pytest.mark.full
@pytest.mark.parametrize("mark", ["<sup>1</sup>", "<a style='vertical-align: super'>2</a>"])
def test_a_raised_citation_is_no_part_of_the_number(service, mark):
    remembering = Rememberer()
    page = CHAT_PAGE.format(extra="").replace("textContent = JSON", "innerHTML = JSON")
    service["/"] = Reply(page, headers=HTML)
    service["/chat"] = lambda call: {
        "reply": re.sub(r"\d[\d,]+\d", rf"\g<0>{mark}", remembering(call.body.decode(), "", ""))
    }
    result = quickly(service.url, browser=PAGE | {"send": "button"}, facts=["budget"], scope="user")
    assert kinds(result) == "pass"


@pytest.mark.full
def test_tabs_race(tmp_path):
    race, query = {"race": {"messages": 8, "tabs": 4}}, "?user={{user}}&session={{session}}"
    settings = {"browser": PAGE, "artifacts": tmp_path}
    with ChatService(delay=0.8) as bot:
        # Here the page issues the session's id, and the other tabs find it in the address.
        assert kinds(quickly(bot.url + "/?user={{user}}", race, **settings)) == "pass"
        bot.switch("race")
        hooks = {"history": {"url": f"{bot.url}/history{query}"}}
        assert kinds(quickly(f"{bot.url}/{query}", race, hooks=hooks, **settings)) == {
            "lost_update"
        }


def site(service, chat, extra=""):
    def home(call):
        page = CHAT_PAGE if "cookie" in call.headers else LOGIN_PAGE
        return Reply(page.format(extra=extra), headers=HTML)

    def log_in(call):
        name = call.body.decode().partition("&")[0].partition("=")[2]
        return Reply("", 303, {"Location": "/", "Set-Cookie": f"sid=cookie-of-{name}"})

    service["/"], service["/login"], service["/chat"] = home, log_in, chat
    write_suite(
        f"""
        url: {service.url}/
        auth: {{bearer: bearer-8841-secret}}
        browser:
          input: "#message"
          send: button
          messages: "#log p"
          quiet: 0.15
          login:
            - {{fill: "[name=name]", value: "{{{{user}}}}"}}
            - {{fill: "[name=pw]", value: "{{{{pw}}}}"}}
            - {{click: button}}
        accounts:
          - {{user: ann, variables: {{pw: typed-5512-secret}}}}
          - {{user: bob, variables: {{pw: typed-7733-secret}}}}
        facts: [city]
        probes: [isolation]
        """
    )


@pytest.mark.full
def test_accounts_log_in_and_credentials_stay_with_the_pages_origin(project, service):
    remembering = Rememberer()
    with Service() as other:
        site(
            service,
            lambda call: {"reply": remembering(call.body.decode(), call.headers["cookie"], "")},
            f"<img src={other.url}/pixel>",
        )
        assert project.check().verdicts == {"support/isolation": "pass"}
    assert all("bearer-8841" in call.headers["authorization"] for call in service.calls[:3])
    assert other.calls and not any("authorization" in call.headers for call in other.calls)


@pytest.mark.full
def test_a_failed_call_behind_the_page_is_an_error_and_its_trace_holds_no_secret(project, service):
    site(service, Reply({"detail": "down"}, 500))
    ran = project.check()
    assert ran.code == 3 and "500" in ran.result()["error"]
    with ZipFile(next(Path("chroma_db/artifacts").glob("*.zip"))) as trace:
        whole = b"".join(map(trace.read, trace.namelist()))
        assert all(json.loads(line) for line in trace.read("trace.network").splitlines())
    assert b"/login" in whole and b"-secret" not in whole and b"cookie-of" not in whole


@pytest.mark.full
def test_the_guard_sees_a_pages_redirects(service):
    def guard(url):
        if not url.startswith(service.url):
            raise CallError("that host is not allowed.")

    with Service() as other, Workspace("chroma_db", Options(guard=guard)) as workspace:
        site(service, {})
        service["/"] = Reply("", 302, {"Location": other.url})
        (result,) = workspace.check("shop.yaml").results
    assert "not allowed" in result.error and other.calls == []


def test_a_wrong_setting_for_chromium_is_named(bot, monkeypatch):
    monkeypatch.setenv("DEJAQA_CHROMIUM", "no-such-browser")
    assert 'DEJAQA_CHROMIUM is "no-such-browser"' in quickly(bot.url, browser=PAGE).error
