import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest


@pytest.mark.full
def test_the_demo_tells_the_story_and_leaves_nothing_behind(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{project.service.url}/v1")
    ran = project.run("demo")
    assert ran.code == 0
    assert re.findall(r"exit code (\d)", ran.out) == list("0010101")
    for line in (
        "which reach 7 of 7 operations",
        r"\$\.score +added",
        r"\$\.score +removed",
        "other user was refused with 404 Not Found, and now gets 200",
        "900 -> 90",
        r"disappeared .*run 3",
        "lost_update",
        "embedding drift",
        r"cilantro.*\n +rank 1 -> ",
    ):
        assert re.search(line, ran.out)
    assert project.service.calls == [] and list(Path().iterdir()) == []


@pytest.mark.full
def test_serve_keeps_the_shop_up_to_play_with(project, monkeypatch):
    command = [sys.executable, "-m", "dejaqa", "demo", "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            told = ""
            while "/release/3" not in told:
                told += demo.stdout.readline()
                assert demo.poll() is None
            monkeypatch.chdir(re.search(r"  cd (.+)", told)[1])
            assert project.check().code == 1
            httpx.post(re.search(r"http\S+/release/2", told)[0], trust_env=False)
            assert project.check().code == 0
        finally:
            demo.send_signal(signal.SIGINT)
        assert demo.wait(30) == 0


def test_the_shop_alone_says_how_to_log_in_and_stops_at_ctrl_c(project, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    profiles = []

    def visit(_):
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
            login = client.post("/login", json={"user": "ada", "password": "demo-password-1"})
            bearer = {"Authorization": f"Bearer {login.json()['access_token']}"}
            profiles.append(client.get("/profile", headers=bearer).json()["name"])
        raise KeyboardInterrupt

    monkeypatch.setattr("dejaqa.demo.story.time", SimpleNamespace(sleep=visit))
    ran = project.run("demo", "--shop", "--port", port)
    assert (ran.code, profiles) == (0, ["Ada"])
    assert "export ADA_PASSWORD=demo-password-1" in ran.out and f":{port}/release/3" in ran.out
