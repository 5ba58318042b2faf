"""When and where two responses were captured."""

from __future__ import annotations

import re
from typing import NamedTuple

from dejaqa.compare.noise.echoes import Echo, echoes_between
from dejaqa.compare.response import Response
from dejaqa.compare.times import DAY


class Setting(NamedTuple):
    """`then` is the baseline's clock, and `now` the new response's."""

    then: float
    now: float
    old_origin: str = ""
    new_origin: str = ""
    echoes: tuple[Echo, ...] = ()

    @classmethod
    def between(cls, old: Response, new: Response) -> Setting:
        echoes = echoes_between(old, new) if old.echoes else ()
        return cls(old.clock, new.clock, old.origin, new.origin, echoes)

    def since(self, clock: float | None) -> Setting:
        return self if clock is None else self._replace(then=clock)

    def covers(self, moment: float) -> bool:
        first, last = (self.then, self.now) if self.then <= self.now else (self.now, self.then)
        return first - DAY <= moment <= last + DAY

    def rebase(self, text: str) -> str:
        """The old text as the service would write it at its new address."""
        if not (self.old_origin and self.new_origin) or self.old_origin == self.new_origin:
            return text
        old_host, new_host = (o.partition("://")[2] for o in (self.old_origin, self.new_origin))
        moved = {self.old_origin: self.new_origin, old_host: new_host}
        # A host such as "api" is also a word, so alone it counts only with a dot or a port.
        known = [self.old_origin, *([old_host] if re.search("[.:]", old_host) else [])]
        pattern = rf"(?<![\w.-])(?:{'|'.join(map(re.escape, known))})(?![\w-]|[.:]\w)"
        return re.sub(pattern, lambda found: moved[found[0]], text)


class Pair(NamedTuple):
    """A value, or a piece of one, as it was and as it is. `name` is its field's."""

    old: str
    new: str
    name: str
    setting: Setting
    in_member: bool = False

    def part(self, old: str, new: str) -> Pair:
        return Pair(old, new, self.name, self.setting, self.in_member)
