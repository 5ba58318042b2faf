import json
from pathlib import Path
from textwrap import dedent

import pytest

from dejaqa.suite.loader import load_suite


class Importer:
    """Imports to shop.yaml. In a source, BASE stands for the test service."""

    def __init__(self, project):
        self.project = project
        self.service = project.service

    def write(self, name, content, encoding="utf-8"):
        text = dedent(content) if isinstance(content, str) else json.dumps(content)
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(text.replace("BASE", self.service.url).encode(encoding))
        return name

    def attempt(self, content, *options, name="source"):
        return self.project.run("import", self.write(name, content), "-o", "shop.yaml", *options)

    def __call__(self, content, *options, name="source"):
        ran = self.attempt(content, *options, name=name)
        assert ran.code == 0, ran
        return ran

    def sent(self, content, *options, name="source"):
        """What arrives in one pass, with the source's own credentials."""
        self.ran = self(content, "--save-secrets", *options, name=name)
        self.project.record("--samples", "1", "--concurrency", "1")
        return self.service.calls

    @property
    def text(self):
        return Path("shop.yaml").read_text(encoding="utf-8")

    @property
    def suite(self):
        return load_suite(Path("shop.yaml"))

    @property
    def names(self):
        return [request.name for request in self.suite.requests]

    def request(self, name):
        return self.suite.requests[self.names.index(name)]

    def edit(self, old, new):
        assert old in self.text
        Path("shop.yaml").write_text(self.text.replace(old, new, 1), encoding="utf-8")


@pytest.fixture
def importer(project):
    return Importer(project)
