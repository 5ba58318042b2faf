"""YAML and JSON as plain data that remembers its lines. No scalar is reinterpreted.

YAML's own rules would turn `no` into false, `1.10` into 1.1 and `010` into 8, and so change a
request. Here an unquoted scalar stays text until the field that holds it says what it is.
"""

from __future__ import annotations

import json
import re
import unicodedata
from typing import Any

import yaml

from dejaqa.compare.values import Json, Number
from dejaqa.errors import SuiteError
from dejaqa.limits import max_depth, max_yaml_nodes

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_JSON_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?", re.ASCII)
_SURROGATE_PAIR = re.compile(r"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_SURROGATE = re.compile(r"\\ud[89a-f]", re.IGNORECASE)
_CONSTANTS: dict[str, Json] = {"true": True, "false": False, "null": None, "~": None}
_QUOTE_IT = 'Put a value that starts with {{ in quotes: "{{name}}".'


class Bare(str):
    """A scalar that was written without quotes."""


class Table(dict[str, Any]):
    def __init__(self, line: int) -> None:
        self.line = line
        self.lines: dict[str, int] = {}


def as_json(value: Any) -> Json:
    """Give bare scalars their JSON meaning. What JSON would not read as a number stays text."""
    if isinstance(value, Bare):
        if value in (value.lower(), value.upper(), value.title()) and value.lower() in _CONSTANTS:
            return _CONSTANTS[value.lower()]
        return Number(str(value)) if _JSON_NUMBER.fullmatch(value) else str(value)
    if isinstance(value, dict):
        return {str(name): as_json(child) for name, child in value.items()}
    if isinstance(value, list):
        return [as_json(child) for child in value]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Number(json.dumps(value))
    result: Json = value
    return result


def compose(text: str, source: str) -> yaml.Node | None:
    try:
        try:
            return _composed(text, source, _LOADER)
        except yaml.scanner.ScannerError:
            if not _SURROGATE.search(text):
                raise
        # JSON writes an emoji as two escapes, which only the slower scanner takes.
        return _composed(text, source, yaml.SafeLoader)
    except RecursionError:
        raise SuiteError(f"{source}: nested too deeply. Flatten it.") from None
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None
    except yaml.YAMLError as error:
        problem = str(error).splitlines()[0]
        raise SuiteError(f"{source}: not valid YAML: {problem}. Remove that character.") from None


def _composed(text: str, source: str, loader: Any) -> yaml.Node | None:
    """The C composer recurses without a limit, and would crash the process."""
    depth, most = 0, max_depth()
    for event in yaml.parse(text, Loader=loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > most and event.start_mark:
            raise SuiteError(
                f"{source}:{event.start_mark.line + 1}: nested more than {most} levels deep. "
                "Flatten it, or raise DEJAQA_MAX_DEPTH."
            )
    node: yaml.Node | None = yaml.compose(text, Loader=loader)
    return node


def _syntax_error(error: yaml.MarkedYAMLError, text: str, source: str) -> SuiteError:
    line = error.problem_mark.line if error.problem_mark else 0
    written = "".join(text.splitlines()[line : line + 1])
    if "\t" in written:
        remedy = "Indent with spaces, not tabs."
    elif written.startswith("```"):
        remedy = "Remove the Markdown fence."
    elif re.search(r"^\s*/[/*]", "\n".join(text.splitlines()[max(line - 1, 0) : line + 1]), re.M):
        remedy = "Start a comment with #, or remove it."
    elif unusual := re.search(
        "[\u00a0\u3000\uff1a]", "".join(text.splitlines()[max(line - 1, 0) : line + 1])
    ):
        remedy = (
            f"Replace the {unicodedata.name(unusual[0]).lower()} here or above with a plain one."
        )
    elif re.search(r"[:-] +\{\{", written):
        remedy = _QUOTE_IT
    elif "$" in written and "[" in written:
        remedy = 'Put paths in quotes: ["$.items[*].id"].'
    else:
        remedy = "Check the indentation, brackets and quotes on this line and the one before."
    return SuiteError(f"{source}:{line + 1}: not valid YAML: {error.problem}. {remedy}")


def read_tree(text: str, source: str) -> Any:
    if text.lstrip().startswith(("{", "[")):
        # The slower scanner takes no tabs, by which JSON may be indented.
        text = _SURROGATE_PAIR.sub(lambda s: json.loads(f'"{s[0]}"') if s[0][2:] else s[0], text)
    node = compose(text, source)
    return None if node is None else _Builder(source, len(text)).build(node, 0)


class _Builder:
    def __init__(self, source: str, size: int) -> None:
        self._source = source
        # A file has fewer nodes than characters, so only aliases can use up the rest.
        self._nodes_left = size + max_yaml_nodes()
        self._deepest = max_depth()

    def _fail(self, node: yaml.Node, message: str) -> SuiteError:
        return SuiteError(f"{self._source}:{node.start_mark.line + 1}: {message}")

    def build(self, node: yaml.Node, depth: int) -> Any:
        self._nodes_left -= 1
        if depth > self._deepest:
            raise self._fail(node, "the aliases here expand without end. Write the value out.")
        if self._nodes_left < 0:
            raise self._fail(
                node,
                f"the aliases expand to more than {max_yaml_nodes()} values. "
                "Use fewer, or raise DEJAQA_MAX_YAML_NODES.",
            )
        if not node.tag.startswith("tag:yaml.org,2002:"):
            raise self._fail(node, f"the tag {node.tag} is not supported. Put the value in quotes.")
        if isinstance(node, yaml.MappingNode):
            return self._table(node, depth)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(child, depth + 1) for child in node.value]
        assert isinstance(node, yaml.ScalarNode)
        if node.style:
            return self._joined(node)
        return Bare(node.value) if node.value else None

    def _joined(self, node: yaml.ScalarNode) -> str:
        text: str = node.value
        try:
            return (
                text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")
            )
        except UnicodeError:
            raise self._fail(
                node, "this text holds half of an escaped emoji. Write both halves, or the emoji."
            ) from None

    def _table(self, node: yaml.MappingNode, depth: int) -> Table:
        table, merged = Table(node.start_mark.line + 1), []
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._fail(key, f"YAML reads this as a mapping. {_QUOTE_IT}")
            key.value = self._joined(key)
            if key.value in table:
                first = table.lines[key.value]
                raise self._fail(key, f'"{key.value}" is also on line {first}. Keep one of them.')
            child = self.build(value, depth + 1)
            if key.value == "<<" and not key.style:
                merged += child if isinstance(child, list) else [child]
            else:
                table[key.value], table.lines[key.value] = child, key.start_mark.line + 1
        for inherited in merged:
            if not isinstance(inherited, Table):
                raise self._fail(node, "<< can only merge mappings. Point it at one.")
            for name in [name for name in inherited if name not in table]:
                table[name], table.lines[name] = inherited[name], inherited.lines[name]
        return table
