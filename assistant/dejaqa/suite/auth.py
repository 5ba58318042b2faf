"""Auth profiles: who a request is sent as, and how it reaches the service."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import ValidationError, model_validator

from dejaqa.errors import CallError
from dejaqa.suite.fields import HeaderName, Name, Section, Text, Texts, shorthand
from dejaqa.suite.templates import fill_json, names_in

NO_AUTH = "none"
_CREDENTIALS = ("bearer", "basic", "api_key", "oauth2", "command")


class Basic(Section):
    username: Text
    password: Text = ""


class ApiKey(Section):
    """Sent in the header, query parameter or cookie of that name."""

    value: Text
    header: HeaderName | None = None
    query: Name | None = None
    cookie: HeaderName | None = None

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(place is not None for place in (self.header, self.query, self.cookie)) != 1:
            raise ValueError('name one of "header", "query" and "cookie", like header: X-Api-Key')
        return self


class OAuth2(Section):
    """The client credentials grant, or with `refresh_token`, that grant."""

    token_url: Name
    client_id: Text
    client_secret: Text | None = None
    refresh_token: Text | None = None
    scope: Texts = []
    audience: Text | None = None
    client_auth: Literal["basic", "body"] | None = None


class Profile(Section):
    """At most one kind of credential, and any of the connection's settings."""

    bearer: Text | None = None
    basic: Basic | None = None
    api_key: ApiKey | None = None
    oauth2: OAuth2 | None = None
    command: str | list[Text] | None = None
    client_cert: Name | None = None
    client_key: Name | None = None
    client_key_password: Text | None = None
    ca: Name | None = None
    insecure: bool | None = None
    proxy: Name | None = None

    @model_validator(mode="after")
    def _one_credential(self) -> Self:
        given = [name for name in _CREDENTIALS if getattr(self, name) is not None]
        if len(given) > 1:
            raise ValueError(f'it has both "{given[0]}" and "{given[1]}". Make them two profiles')
        if self.client_key and not self.client_cert:
            raise ValueError('it has a "client_key" and no "client_cert". Add the certificate')
        return self

    @property
    def has_credential(self) -> bool:
        return any(getattr(self, name) is not None for name in _CREDENTIALS)

    @cached_property
    def slots(self) -> frozenset[str]:
        return frozenset(names_in(self.model_dump()))

    def filled(self, lookup: Callable[[str], str]) -> Profile:
        try:
            return Profile.model_validate(fill_json(self.model_dump(exclude_none=True), lookup))
        except ValidationError as error:
            key = error.errors()[0]["loc"][-1]
            raise CallError(
                f'"{key}" in the auth profile is empty or not valid. Correct it.'
            ) from None

    def secrets(self) -> list[str]:
        grant, basic = self.oauth2, self.basic
        found = (
            self.bearer,
            # With no password, the user name is an API key.
            basic.password or basic.username if basic else None,
            self.api_key.value if self.api_key else None,
            *((grant.client_secret, grant.refresh_token) if grant else ()),
            self.client_key_password,
        )
        return [secret.strip() for secret in found if secret]

    def connection(self) -> dict[str, Any]:
        """Its settings other than the credential."""
        return self.model_dump(exclude={*_CREDENTIALS, "use"}, exclude_none=True)


class Auth(Profile):
    """A profile by its name, `none`, or a profile written in place."""

    use: Name | None = None


AuthChoice = Annotated[Auth | None, shorthand("use", str, Auth)]
