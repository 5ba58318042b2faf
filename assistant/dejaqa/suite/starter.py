"""`init`: a first suite, with its schema beside it."""

from __future__ import annotations

import json
import os
from pathlib import Path
from urllib.parse import urlsplit

from dejaqa.errors import UsageError
from dejaqa.suite.project import name_in_project
from dejaqa.suite.schema import SCHEMA_FILE, TITLE, suite_schema
from dejaqa.suite.templates import literal
from dejaqa.suite.text import read_text
from dejaqa.writing import write_all

_STARTER = """\
# yaml-language-server: $schema={schema}
name: {name}
base_url: {base_url}

# Secrets come from the environment, or from a .env file that git ignores.
# auth: {{bearer: "{{{{env.API_TOKEN}}}}"}}

# environments:
#   staging: {{base_url: "https://staging.example.com"}}

requests:
  - name: {request}
    path: {path}
    # compare: shape        # for live data: structure only
    # ignore: ["$.motd"]    # mutes one value
"""


def schema_text() -> str:
    return json.dumps(suite_schema(), indent=2) + "\n"


def write_starter(file: Path, url: str) -> None:
    parts = urlsplit(url)
    values = {
        "name": name_in_project(file),
        "base_url": f"{parts.scheme}://{parts.netloc}",
        "request": parts.path.strip("/").replace("/", "-") or "home",
        "path": literal(parts._replace(scheme="", netloc="", fragment="").geturl() or "/"),
    }
    quoted = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items()}
    schema = file.with_name(SCHEMA_FILE)
    if os.path.lexists(file):
        raise UsageError(f"{file} exists already. Pass another --output.")
    if os.path.lexists(schema) and f'"{TITLE}"' not in read_text(schema):
        raise UsageError(f"{schema} exists, and is not dejaqa's. Pass --output in another folder.")
    suite = _STARTER.format(schema=SCHEMA_FILE, **quoted)
    write_all({schema: schema_text().encode(), file: suite.encode()})
