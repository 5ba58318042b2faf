"""The path of a login. It stands apart so that redacting does not load the suite's models."""

import re

LOGIN = re.compile(r"(^|/)(log[-_]?(in|on)|sign[-_]?in|authenticate)(\.\w+)?/?$", re.IGNORECASE)
