"""Giving each linked value its capture and its name, and each user a profile."""

from __future__ import annotations

import re
from typing import Any

from dejaqa.compare.names import words
from dejaqa.compare.secrets.names import is_secret_name
from dejaqa.compare.values import Number, children, map_leaves
from dejaqa.importers.draft import Call, Draft
from dejaqa.importers.linking import Links
from dejaqa.importers.messages import default_name
from dejaqa.importers.recording.exchanges import Exchange, Offer, offer_named
from dejaqa.importers.recording.nouns import USER, is_key_name, is_random, kinds, noun_of_name
from dejaqa.importers.slots import SLOT, has_slot, replace_slots, slot, slots_in
from dejaqa.suite.templates import literal
from dejaqa.wording import singular

_KEY_HEADER = re.compile(r"authorization|.*(api-?key|auth-?token|access-?token)", re.IGNORECASE)
_SESSION = re.compile("(?!.*srf).*(sess|sid|token|auth|jwt|login|user)", re.IGNORECASE)
Spot = tuple[Exchange, str]
"""A response, and the capture that reads it."""


class Captures:
    def __init__(self, draft: Draft, used: list[Offer], links: Links) -> None:
        self._draft, self._used, self._links = draft, used, links
        self._slots: dict[Spot, str] = {}
        self._numbers: set[str] = set()
        self._settled: dict[Offer, Offer] = {}
        self._at: dict[Exchange, int] = {}
        self._last_use: dict[Spot, int] = {}
        # What requests that are on take from skipped ones, and the names that have a value anyway.
        self._needed: set[Spot] = set()
        self._issued: set[str] = set()
        self._waiting: list[tuple[Call, Call]] = []
        # For each user's credential, its name and the capture that last had it.
        self._roles: dict[tuple[str, ...], tuple[str, Spot]] = {}

    def name(self, exchanges: list[Exchange], cleanup: list[Exchange]) -> None:
        self._at = {exchange: at for at, exchange in enumerate(exchanges)}
        wanted: dict[Spot, Offer] = {}
        chosen: dict[Exchange, dict[Offer, Spot | None]] = {}
        for at, exchange in enumerate([*exchanges, *cleanup]):
            chosen[exchange] = self._choose(exchange)
            for offer, spot in chosen[exchange].items():
                if spot:
                    wanted.setdefault(spot, offer)
                    # Clean-up is better off with a user's latest credential.
                    if exchange in self._at:
                        self._last_use[spot] = at
        for spot in sorted(wanted, key=lambda spot: self._at[spot[0]]):
            self._capture(spot, wanted[spot])
        for exchange, spots in chosen.items():
            self._fill(exchange.call, spots)
        for call, provider in self._waiting:
            call.note(f'Skipped, since it needs a value from "{default_name(provider)}"')

    def _choose(self, exchange: Exchange) -> dict[Offer, Spot | None]:
        """None for a value that is sent as it was recorded."""
        call = exchange.call
        spots = {link: (self._provider(link), str(_source(link))) for link in exchange.links}
        missing = [link for link, (provider, _) in spots.items() if provider.call.is_skipped]
        if call.is_skipped or not missing:
            return {**spots}
        rest = {k: v for k, v in call.sent.items() if k not in ("auth", "cookies")}
        rest["headers"] = [v for n, v in rest.get("headers", {}).items() if n.lower() != "referer"]
        stated = {offer_named(name, self._used) for name in slots_in(rest)}
        in_address = {offer_named(name, self._used) for name in slots_in(rest | {"headers": None})}
        for link in missing:
            # The user whom a write's answer names was there before it.
            is_made = link.is_own or USER not in kinds(link.noun)
            if link in (in_address if link.is_credential else stated) and is_made:
                call.extras["skip"] = True
                self._waiting.append((call, spots[link][0].call))
                return {**spots}
        self._needed.update(spots[link] for link in missing)
        return {**spots} | {link: None for link in missing if not link.is_credential}

    def _provider(self, link: Offer) -> Exchange:
        """A response that is not fetched renews no cookie, so the earlier one still holds."""
        offer, passed = link.encoded or link, []
        while offer.earlier and offer.exchange not in self._at:
            passed.append(offer)
            offer = self._settled.get(offer, offer.earlier)
        self._settled.update(dict.fromkeys(passed, offer))
        return offer.exchange.twin or offer.exchange

    def _capture(self, spot: Spot, offer: Offer) -> None:
        """A user's next login takes over the name, if nothing sends the old token after it."""
        provider, source = spot
        call, role = provider.call, (provider.user, source)
        name, holder = self._roles.get(role, ("", spot))
        if not (
            offer.is_credential and name and self._last_use.get(holder, 0) <= self._at[provider]
        ):
            name = self._links.unused(_label(offer, provider))
        call.captures[name] = _source(offer)
        if not call.is_skipped:
            self._issued.add(name)
        elif offer.is_credential and spot in self._needed and name not in self._issued:
            self._issued.add(name)
            self._draft.variables[name] = literal(offer.value)
            self._draft.private.add(name)
            call.note("While it is skipped, the credential that it issued then is sent")
        if offer.is_credential:
            self._roles[role] = name, spot
        self._slots[spot] = slot(name)
        self._numbers.update([slot(name)] if offer.is_number else [])

    def _fill(self, call: Call, spots: dict[Offer, Spot | None]) -> None:
        def template(name: str) -> str:
            offer = offer_named(name, self._used)
            if offer.is_credential or is_secret_name(offer.name):
                self._draft.seen_secrets.add(offer.value)
            spot = spots[offer]
            return self._slots[spot] if spot else literal(offer.value)

        call.sent = replace_slots(call.sent, template) if spots else call.sent
        for key in {"json", "graphql"} & call.sent.keys():
            call.is_typed = self._has_own_types(call.sent[key])
            if call.is_typed:
                call.sent[key] = map_leaves(call.sent[key], _plain_slot)

    def _has_own_types(self, value: Any) -> bool:
        """Whether each capture in a body is sent with the type that it came with."""
        if isinstance(value, Number):
            return not SLOT.match(value.text) or value.text in self._numbers
        if isinstance(value, str):
            return value not in self._numbers
        if isinstance(value, dict) and any(map(has_slot, value)):
            return False
        return all(map(self._has_own_types, children(value)))


def _plain_slot(value: Any) -> Any:
    return value.text if isinstance(value, Number) and SLOT.match(value.text) else value


def _source(offer: Offer) -> Any:
    return {"from": offer.source, "decode": "url"} if offer.encoded else offer.source


def _label(offer: Offer, provider: Exchange) -> str:
    """`ann_token`, `order_id`. The first ends like a secret's name, so that it is kept as one."""
    name = offer.name + " decoded" * bool(offer.encoded)
    if offer.is_credential:
        is_telling = offer.is_cookie or is_secret_name(name)
        return f"{profile_name(provider.user)} {name}" + " token" * (not is_telling)
    if not is_key_name(name) or noun_of_name(name):
        return name
    said = (w for w in reversed(words(f"{provider.path} {offer.source}")) if w.isalpha())
    noun = next((word for word in said if noun_of_name(word) == offer.noun), "")
    return f"{singular(noun)} {name}"


def profile_name(user: str) -> str:
    """Without what a test adds to make it unique."""
    found = re.match(r"[A-Za-z]{1,16}(?![A-Za-z])(?:[._-][A-Za-z]{1,16}(?![A-Za-z\d]))?", user)
    is_key = len(user) >= 16 and is_random(user)
    name = "_".join(words(found[0])) if found and not is_key else "user" * bool(user)
    return "user" if name == "none" else name


def adopt_credential(exchange: Exchange, with_cookies: bool) -> None:
    """Makes a profile of a key in a header, or of the cookie of a user's session."""
    call = exchange.call
    headers, cookies = call.sent.get("headers", {}), call.sent.get("cookies", {})
    header = next(filter(_KEY_HEADER.fullmatch, headers), None)
    own = (link.name for link in exchange.links if link.is_cookie and link.exchange.user)
    cookie = next((n for n in own if with_cookies and n in cookies and _SESSION.match(n)), None)
    if "auth" not in call.sent and header and headers[header]:
        call.configure(api_key={"header": header, "value": headers.pop(header)})
    elif "auth" not in call.sent and cookie:
        call.configure(api_key={"cookie": cookie, "value": cookies.pop(cookie)})
    call.user = profile_name(exchange.caller)
