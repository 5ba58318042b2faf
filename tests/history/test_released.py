"""A suite, its store and its exported baselines, as each release wrote them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from support.released import REDACT_KEY, serve

HERE = Path(__file__).parent
LEDGERS = {"0.1": "0004.sql"}


@pytest.mark.parametrize("release", LEDGERS)
@pytest.mark.parametrize("source", ["store", "files"])
@pytest.mark.full
def test_a_releases_files_still_pass_and_still_fail(project, service, monkeypatch, release, source):
    shutil.copytree(HERE / "released" / release, ".", dirs_exist_ok=True)
    monkeypatch.setenv("DEJAQA_REDACT_KEY", REDACT_KEY)
    options = ["--base-url", service.url]
    if source == "files":
        options += ["--baselines", "baselines"]
    else:
        Path("chroma_db").mkdir()
        with closing(sqlite3.connect("chroma_db/ledger.sqlite3")) as ledger:
            ledger.executescript((HERE / "stores" / LEDGERS[release]).read_text(encoding="utf-8"))
        assert "support/recall" in project.run("report", "--format", "html").out
    serve(service, user=802)
    assert set(project.check(*options).verdicts.values()) == {"pass"}
    assert project.check(*options, "--only", "cart", "--var", "beta=true").code == 0
    service["/users/802"] = {"id": 802, "self": "/users/802", "email": "b@example.test"}
    suite = Path("shop.yaml")
    suite.write_text(suite.read_text("utf-8").replace("id: m6", "id: m7"), "utf-8")
    verdicts = project.check(*options, item={"price": 120, "hits": 0}).verdicts
    assert [name for name in verdicts if verdicts[name] != "pass"] == ["item", "user", "notes"]
