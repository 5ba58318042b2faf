import subprocess
import sys
from pathlib import Path

import pytest

from dejaqa.suite.loader import load_suite
from support.chat import BODY, write_suite

BOT = f"path: /chat\n{BODY}\n"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (BODY, 'one of "url", "path"'),
        ('path: /chat\njson: {text: "{{mesage}}"}', "never sends {{message}}"),
        (
            BOT + 'headers: {X-User: "{{usr}}"}',
            'uses {{usr}}, which is not defined. Did you mean "user"',
        ),
        (BOT + "form: {a: b}", "more than one body"),
        (BOT + "method: PSOT", 'Did you mean "POST"'),
        (BOT + "probes: [recal]", 'Did you mean "recall"'),
        (BOT + "probes: [race, race]", "twice"),
        (BOT + "probes: []", "checks nothing"),
        (BOT + "probes: [restart]", "needs a restart hook"),
        (BOT + "probes: [{long: {messages: 3}}]", '"messages" is a setting of "race"'),
        (BOT + "probes: [{race: {spacing: 3}}]", 'Did you mean "spacing_ms"'),
        (BOT + "pass_rate: 90", "less than or equal to 1"),
        (BOT + "reply: answer", 'Write it like "$.answer"'),
        (BOT + "hooks: {memory: {pth: /m}}", 'Did you mean "path"'),
        (BOT + 'facts: {plan: {ask: "Is it {{value}}?"}}', "give the answer away"),
        (BOT + "facts: {plan: {tell: Hello}}", "must hold {{value}}"),
        (BOT + "facts: {plan: {value: gold}}", "cannot be guessed"),
        (BOT + "scripts: [{name: s, steps: [{say: Hi}]}]", "checks nothing"),
        (BOT + "scripts: [{name: s, steps: [{say: Is it Oslo, expect: oslo}]}]", "an echo would"),
        (BOT + 'scripts: [{name: s, steps: [{say: Hi, expect: "{{cty}}"}]}]', 'mean "city"'),
        ("path: /chat\npreset: opnai", 'Did you mean "openai"'),
        ("path: /\nbrowser: {input: textarea}", 'give it "messages"'),
        ("python: bot", "names no function"),
    ],
)
def test_a_mistake_is_named_with_its_line_before_anything_is_sent(project, service, entry, message):
    write_suite(entry, f"base_url: {service.url}")
    ran = project.check()
    assert (ran.code, service.calls) == (2, [])
    assert message in " ".join(ran.err.split()) and "shop.yaml:" in ran.err


def test_a_preset_is_changed_key_by_key():
    write_suite("url: ws://bot.test/v1\npreset: openai\njson: {model: small, user: null}")
    (chat,) = load_suite(Path("shop.yaml")).chat
    assert chat.json_body == {"messages": "{{messages}}", "stream": True, "model": "small"}
    assert chat.addresses() == ["http://bot.test/v1"]
    defaults = ("recall", "fusion", "isolation", "update", "long", "race", "poison")
    assert chat.result_names() == [f"support/{name}" for name in defaults]


def test_a_null_stands_for_the_usual_settings():
    write_suite(BOT + "facts: {budget: null, city: }\nprobes: [{race: null}]")
    (chat,) = load_suite(Path("shop.yaml")).chat
    assert (list(chat.facts), chat.probes[0].messages) == (["budget", "city"], 20)


def test_probing_over_http_loads_nothing_heavy():
    code = (
        "import sys, dejaqa.memory.standalone\n"
        "print({'playwright', 'langchain_core', 'numpy', 'websockets'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
