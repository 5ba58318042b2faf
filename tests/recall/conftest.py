from unittest.mock import Mock

import pytest


@pytest.fixture(params=[1, pytest.param(20, marks=pytest.mark.full)], ids="{} seeds".format)
def seeds(request):
    return range(request.param)


@pytest.fixture
def quiet_mem0(monkeypatch, tmp_path):
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path / "mem0_home"))
    monkeypatch.setenv("ANONYMIZED_TELEMETRY", "False")
    # The earlier mem0 makes a client, with a thread that never ends, for each search.
    monkeypatch.setattr(pytest.importorskip("posthog"), "Posthog", Mock())
