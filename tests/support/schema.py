"""What an editor would underline in a suite, by the JSON Schema."""

import json

import yaml
from jsonschema import Draft202012Validator

from dejaqa.suite.schema import suite_schema

_VALIDATOR = Draft202012Validator(suite_schema())


def problems(text):
    document = json.loads(json.dumps(yaml.safe_load(text), default=str))
    return [error.message for error in _VALIDATOR.iter_errors(document)]
