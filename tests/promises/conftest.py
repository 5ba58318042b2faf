"""What users and their scripts rely on. These tests import only names that the docs teach."""

from pathlib import Path

import pytest
import yaml

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def released():
    return yaml.safe_load((HERE / "0.1" / "names.yaml").read_text("utf-8"))


@pytest.fixture(scope="session")
def pages():
    root = HERE.parents[1]
    files = [root / "README.md", *sorted(root.glob("docs/*.md"))]
    return {file.name: file.read_text("utf-8") for file in files}
