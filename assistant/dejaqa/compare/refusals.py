"""Whether a response lets its caller in, or turns them away."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, urlsplit

from dejaqa.compare.patterns import lazy
from dejaqa.compare.response import Response

DENIED = (401, 403)
NOT_FOUND = 404
_LOGIN = r"(?:log|sign)[-_ ]?(?:in|on)(?![a-z])"
_LOGIN_ADDRESS = lazy(
    rf"(?<![a-z])(?:{_LOGIN}|(?:auth|authori[sz]e|authenticate|sso|saml2?|sessions?/new)(?![\w-]))",
    re.IGNORECASE,
)
# These lead to the login when they succeed.
_OF_A_SESSION = lazy(
    r"(?<![a-z])(?:(?:log|sign)[-_]?(?:in|on|out|off|up)|register)(?![a-z])", re.IGNORECASE
)
_PASSWORD_BOX = lazy(r"""<input[^<>]{0,500}type=["']?password""", re.IGNORECASE)
_LOGIN_MARKUP = lazy(rf"<(?:title>|h1[^<>]{{0,200}}>|form)[^<>]{{0,300}}{_LOGIN}", re.IGNORECASE)


def leads_to_login(response: Response) -> bool:
    """A redirect to a login, or its form in place of the page, as after a redirect."""
    is_page = response.status == 200 and "html" in response.media_type
    if not (is_page or 300 <= response.status < 400):
        return False
    try:
        here, there = urlsplit(response.url), urlsplit(response.headers.get("location", ""))
    except ValueError:
        return False
    if _OF_A_SESSION.search(here.path):
        return False
    if is_page:
        return bool(_PASSWORD_BOX.search(response.text) and _LOGIN_MARKUP.search(response.text))
    if there.path.rstrip("/") == here.path.rstrip("/"):
        return False
    # In any language, a login is told where to return to.
    returns = len(here.path) > 1 and any(
        value.partition("?")[0].endswith(here.path) for _, value in parse_qsl(there.query)
    )
    host = there.netloc if there.netloc != here.netloc else ""
    return returns or bool(_LOGIN_ADDRESS.search(f"{host}{there.path}#{there.fragment}"))


def is_refusal(response: Response) -> bool:
    """Many services hide another user's record behind a 404."""
    return response.status in (*DENIED, NOT_FOUND) or leads_to_login(response)


def is_allowed(response: Response) -> bool:
    return 200 <= response.status < 300 and not leads_to_login(response)
