"""Auth profiles: who a request is sent as, and how it reaches the service."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import ValidationError, model_validator

from dejaqa.compare.secrets.names import is_secret_name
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
    """The client credentials grant, or with `username` or `refresh_token`, that grant."""

    token_url: Name
    client_id: Text | None = None
    client_secret: Text | None = None
    refresh_token: Text | None = None
    username: Text | None = None
    password: Text | None = None
    scope: Texts = []
    audience: Text | None = None
    params: dict[str, Texts] = {}
    client_auth: Literal["basic", "body"] | None = None

    @model_validator(mode="after")
    def _one_grant(self) -> Self:
        if (self.username is None) != (self.password is None):
            raise ValueError('the password grant takes both "username" and "password"')
        if self.username is not None and self.refresh_token:
            raise ValueError('it has both "username" and "refresh_token". Keep one of them')
        if self.client_id is None and (self.username is None or self.client_secret):
            raise ValueError('it has no "client_id". Add one')
        return self

    def fields(self) -> list[tuple[str, str]]:
        """What the token request's form holds, besides the client."""
        kind = "password" if self.username is not None else "client_credentials"
        usual = {
            "grant_type": "refresh_token" if self.refresh_token else kind,
            "refresh_token": self.refresh_token,
            "username": self.username,
            "password": self.password,
            "scope": " ".join(self.scope),
            "audience": self.audience,
        }
        listed = {name: [value] for name, value in usual.items() if value} | self.params
        return [(name, value) for name, values in listed.items() for value in values]

    def secrets(self) -> list[str | None]:
        named = (
            v for name, v in self.fields() if is_secret_name(name) or name.endswith("assertion")
        )
        return [self.client_secret, *named]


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
            *(grant.secrets() if grant else ()),
            self.client_key_password,
        )
        return [secret.strip() for secret in found if secret]

    def connection(self) -> dict[str, Any]:
        """Its settings other than the credential."""
        return self.model_dump(exclude={*_CREDENTIALS, "use"}, exclude_none=True)


class Auth(Profile):
    """A profile by its name, `none`, or a profile written in place."""

    use: Name | None = None

    def resolved(self, profiles: Mapping[str, Profile]) -> Profile:
        """A credential of its own takes the place of the named profile's."""
        named = profiles.get(self.use or "", Profile())
        kept = named.connection() if self.has_credential else named.model_dump(exclude_none=True)
        return Profile.model_validate(kept | self.model_dump(exclude_none=True, exclude={"use"}))


AuthChoice = Annotated[Auth | None, shorthand("use", str, Auth)]
