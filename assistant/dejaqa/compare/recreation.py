"""Whether ids changed because the data was seeded anew, or the service restarted.

An id that held still while recording is data, whatever it looks like. It is muted only where its
record shows that it was made anew, or where it follows the run's mapping of old ids to new ones.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

from dejaqa.compare import names
from dejaqa.compare.formats import format_of
from dejaqa.compare.id_map import Decided, IdMap, offset_between
from dejaqa.compare.noise import Edit, Setting
from dejaqa.compare.noise.clock import SLACK, shift_between
from dejaqa.compare.reasons import DOUBTFUL, DRAWN, IDS, Reason
from dejaqa.compare.records import Record
from dejaqa.compare.times import readings
from dejaqa.compare.values import brief, is_within, quote

_OF_RESTART = (Reason.POD, Reason.PORT, Reason.TEMPORARY, Reason.PROCESS_ID)
_UNEXPLAINED = (
    "it held still while recording, and nothing shows that its record was re-created. "
    "If a restart changes it, `dejaqa record --more` learns that"
)


@dataclass(eq=False, slots=True)
class Doubt:
    """A changed value that may be noise. `settle` gives it a reason, or else a note."""

    record: Record
    name: str
    edits: list[Edit]
    is_own_id: bool = False
    # The edits are all of the value, and not pieces of a text.
    is_whole: bool = False
    # A JSONPath, or "line 7" of a text.
    path: str = ""
    # The path of the members of which it lies in one.
    collection: str = ""
    # It varied while recording, so only a broken link is wrong.
    is_noisy: bool = False
    # It held still in every sample, or at least from one seeding to the next.
    is_seeded: bool = True
    # Every member of its list has a new value here.
    is_everywhere: bool = False
    is_alone: bool = False
    reason: str | None = None
    note: str = ""
    ids: list[Edit] = field(init=False)
    # Without such an edit it is noise whatever else happened, and only a sign for the others.
    is_doubtful: bool = field(init=False)

    def __post_init__(self) -> None:
        self.ids, self.is_doubtful = [], False
        for edit in self.edits:
            if edit.reason in DOUBTFUL:
                self.is_doubtful = True
                self.ids += [edit] * (edit.reason in IDS)

    @property
    def entities(self) -> set[str]:
        """The kinds of record that a counted id here may be of."""
        if self.is_own_id or self.record.is_link:
            return {self.record.entity, self.record.tag} - {""} or {""}
        return {names.entity_of(self.name)}


class Recreation:
    """The doubts of one response. `run` is the whole run's mapping, once that is known."""

    def __init__(
        self, setting: Setting, run: IdMap | None, decided: Decided, untried: Collection[str]
    ) -> None:
        self.found = IdMap()
        self.doubts: list[Doubt] = []
        self.setting, self._decided, self._untried = setting, decided, untried
        self._known = self.found if run is None else run
        self._merged: set[str] = set()
        self._moved_numbers = 0
        # What became of ids that are new in every sample, where the body first names each.
        self._fresh: dict[tuple[str, str], str] = {}

    def settle(self, text: str, sizes: Mapping[str, int]) -> None:
        """`text` is the new body, and `sizes` counts the members of its collections."""
        if not self.doubts:
            return
        self.found.look_for(self.replaced_ids(), [text])
        steady = (edit for doubt in self.doubts if not doubt.is_noisy for edit in doubt.edits)
        self._moved_numbers = sum(edit.is_echo or edit.reason == Reason.SERIAL for edit in steady)
        self._find_columns(sizes)
        for doubt in self.doubts:
            self._read_signs(doubt)
        self._map_ids()
        for doubt in self.doubts:
            if doubt.is_doubtful:
                reasons = [self._decide(doubt, edit) for edit in doubt.edits]
                doubt.reason = reasons[0] if all(reasons) else None
            else:
                doubt.reason = self._decide(doubt, doubt.edits[0])

    def is_data_in_text(self, doubt: Doubt) -> bool:
        """Whether `settle` will not mute this line. Only the mapping excuses a word or a number."""
        known = self._known
        return doubt.path not in self._decided.muted and any(
            (edit.old.lstrip("0") or "0") not in known.serials
            if edit.reason == Reason.SERIAL
            else known.due(edit.old) is None and edit.old not in known.gone
            for edit in doubt.ids
            if edit.reason not in DRAWN
        )

    def replaced_ids(self) -> Iterator[str]:
        """Those that the rest of the run may still show, or may have mapped otherwise."""
        due = (
            doubt
            for doubt in self.doubts
            if doubt.ids and doubt.is_seeded and not (doubt.is_noisy and doubt.is_own_id)
        )
        return (e.old for d in due for e in d.ids if e.reason in DRAWN or not d.is_own_id)

    def _find_columns(self, sizes: Mapping[str, int]) -> None:
        columns: dict[str, list[Doubt]] = {}
        paths = {doubt.path for doubt in self.doubts if doubt.is_doubtful}
        for doubt in self.doubts:
            if doubt.path in paths and doubt.collection and len(doubt.ids) <= 1:
                columns.setdefault(doubt.path, []).append(doubt)
        for column in columns.values():
            edits = [(doubt.ids or doubt.edits)[0] for doubt in column]
            size = sizes.get(column[0].collection, 0)
            column[0].is_alone = size == 1
            if len(column) < size or len({e.old for e in edits}) < 2:
                continue
            # A counter that was not reset moves all ids one way. Ids that change places do not.
            ways = {
                (len(e.new), e.new) > (len(e.old), e.old)
                for e in edits
                if e.reason == Reason.SERIAL
            }
            for doubt in column if len(ways) < 2 else ():
                doubt.is_everywhere = True

    def _read_signs(self, doubt: Doubt) -> None:
        record = doubt.record
        for edit in () if doubt.is_noisy else doubt.edits:
            if edit.reason == Reason.CLOCK:
                self._read_time(doubt, edit)
            elif edit.is_echo or (
                edit.reason == Reason.SERIAL and edit.new in self._images(doubt, edit)
            ):
                # It held still, so what it points to was seeded, and has been seeded again.
                record.mark(Reason.RECREATED)
            elif edit.reason in _OF_RESTART and not record.held_ids:
                record.mark(Reason.RESTART)
                if edit.reason == Reason.PROCESS_ID:
                    self.found.serials.setdefault(edit.old, {})["process"] = edit.new
            elif edit.reason not in IDS or edit.old in self._known.shown:
                continue
            elif edit.reason in DRAWN and names.is_instance(doubt.name) and not record.held_ids:
                record.mark(Reason.RESTART)
            elif _is_new_record(doubt, edit):
                record.mark_created()
                self.found.is_recreated = True

    def note_time(self, edit: Edit) -> float | None:
        """Keeps how far a past time has moved, and gives its age. None for any other."""
        moments = readings(edit.old)
        if not moments or (age := self.setting.then - max(moments)) <= -SLACK:
            return None
        self.found.shifts.add(shift_between(edit.old, edit.new))
        return age

    def _read_time(self, doubt: Doubt, edit: Edit) -> None:
        """A past time that held still and has moved is when a record, or the service, began."""
        if (age := self.note_time(edit)) is None:
            return
        if names.is_creation(doubt.name):
            doubt.record.mark_created()
        elif names.is_start(doubt.name):
            doubt.record.mark(Reason.RESTART)
        elif age > 1 and not (names.is_modification(doubt.name) or doubt.record.owner.held_ids):
            doubt.record.mark(Reason.RECREATED)

    def _map_ids(self) -> None:
        found, olds = self.found, dict[str, set[str]]()
        for doubt in sorted(
            (d for d in self.doubts if d.ids), key=lambda doubt: not doubt.is_own_id
        ):
            is_name = doubt.is_everywhere and doubt.name.lower() == "name"
            is_own = (doubt.is_own_id or is_name) and len(doubt.ids) == 1
            for edit in doubt.ids:
                if not (doubt.is_seeded or doubt.record.is_ambiguous):
                    self._fresh.setdefault(_fresh_key(doubt, edit), edit.new)
                if not (is_own if doubt.is_noisy else self._cause(doubt, edit)):
                    if doubt.is_noisy and doubt.is_seeded:
                        found.links.add(edit.old)
                    continue
                found.is_reseeded |= is_own and doubt.is_seeded
                if edit.reason == Reason.SERIAL:
                    images = found.serials.setdefault(edit.old, {})
                    for entity in doubt.entities:
                        images[entity] = edit.new if is_own else images.get(entity, edit.new)
                        if is_own and doubt.is_seeded:
                            found.offsets.setdefault(entity, set()).add(
                                offset_between(edit.old, edit.new)
                            )
                    doubt.record.is_renumbered |= is_own
                elif doubt.record.is_ambiguous or names.is_instance(doubt.name):
                    found.gone.add(edit.old)
                elif is_own:
                    found.own.setdefault(edit.old, Counter())[edit.new] += 1
                else:
                    found.votes.setdefault(edit.old, Counter())[edit.new] += 1
                    olds.setdefault(edit.new, set()).add(edit.old)
        self._merged = {new for new, merged in olds.items() if len(merged) > 1}

    def _cause(self, doubt: Doubt, edit: Edit) -> Reason | None:
        """What the response itself shows of why this may have changed."""
        record, cause = doubt.record, doubt.record.cause
        if edit.reason == Reason.SERIAL:
            # One number alone may as well be wrong as counted anew.
            is_only = (not record.is_member or doubt.is_alone) and self._moved_numbers > 1
            is_only = is_only or (doubt.is_everywhere and not record.is_ambiguous)
            is_renumbered = any(above.is_renumbered for above in record.upwards())
            if doubt.is_own_id:
                return cause if doubt.is_whole and is_only else None
            is_id = doubt.is_whole and names.is_link(doubt.name)
            return cause if is_id and is_renumbered else None
        if edit.reason in (Reason.NAME, Reason.LONG_NUMBER):
            is_name = names.identity_rank(doubt.name) is not None or names.is_reference(doubt.name)
            # Words such as "lamp" and "desk" are as long as each other by chance.
            is_generated = doubt.is_everywhere and (not doubt.is_whole or edit.old.isdigit())
            is_id = edit.reason == Reason.LONG_NUMBER and names.is_reference(doubt.name)
            return cause if doubt.is_own_id or is_id or (is_name and is_generated) else None
        return None if cause is Reason.RESTART and names.is_hash(doubt.name) else cause

    def _decide(self, doubt: Doubt, edit: Edit) -> str | None:
        if not edit.is_doubtful:
            return Reason.LEARNED if doubt.is_noisy else edit.reason
        if doubt.path in self._decided.muted:
            return Reason.RECREATED
        is_mapped = edit.new in self._known.own.get(edit.old, ()) or doubt.is_own_id
        if ("" if doubt.path[0] != "$" else doubt.path) in self._decided.failed and not is_mapped:
            return None
        if doubt.is_noisy:
            return self._decide_link(doubt, edit)
        is_drawn = doubt.is_whole and doubt.name in self._known.drawn
        if is_drawn and edit.reason == Reason.SERIAL and doubt.record.cause is Reason.RECREATED:
            return Reason.RECREATED
        if edit.reason == Reason.LATER:
            shift = shift_between(edit.old, edit.new)
            is_alike = not self._known.shifts.isdisjoint(range(shift - 5, shift + 6))
            return Reason.CLOCK if is_alike else None
        if edit.reason == Reason.PROCESS_ID:
            return Reason.RESTART if doubt.record.cause else None
        return (
            self._decide_serial(doubt, edit)
            if edit.reason == Reason.SERIAL
            else self._decide_id(doubt, edit)
        )

    def _decide_id(self, doubt: Doubt, edit: Edit) -> str | None:
        known, record = self._known, doubt.record
        if edit.reason == Reason.RANDOM_ID and names.is_trace(doubt.name):
            return Reason.TRACE
        if edit.old in known.shown:
            doubt.note = "the old id is still in use"
            return None
        due = known.due(edit.old)
        if due is not None and not record.is_ambiguous:
            is_one = edit.old in known.own or edit.new not in self._merged
            if edit.new not in due or not is_one:
                return self._break(doubt, due)
            return self._cause(doubt, edit) or Reason.RECREATED
        if cause := self._cause(doubt, edit):
            return cause
        if due is not None or edit.old in known.gone:
            return Reason.RECREATED
        if edit.reason not in DRAWN:
            return None
        is_id = names.identity_rank(doubt.name) is not None or format_of(edit.old) == "UUID"
        is_free = doubt.path[0] != "$" or (is_id and any(r.is_fresh for r in record.upwards()))
        if known.is_recreated and is_free and not record.owner.held_ids:
            return Reason.RECREATED
        if edit.reason != Reason.RANDOM_ID:
            return None
        untried = [path for path in self._untried if path == "$" or is_within(doubt.path, path)]
        is_held = untried == ["$"] and doubt.is_whole and record.owner.held_ids
        doubt.note = "" if untried else _UNEXPLAINED
        return Reason.ONE_SAMPLE if untried and not is_held else None

    def _decide_serial(self, doubt: Doubt, edit: Edit) -> str | None:
        if doubt.is_own_id and doubt.is_whole and (cause := self._cause(doubt, edit)):
            return cause
        if not doubt.is_whole:
            # As in INV-00129.
            edit = edit._replace(old=edit.old.lstrip("0") or "0", new=edit.new.lstrip("0") or "0")
        images = self._known.serials.get(edit.old, {})
        if (due := self._images(doubt, edit)) and doubt.is_whole:
            return Reason.RECREATED if due == {edit.new} else self._break(doubt, due - {edit.new})
        offset = offset_between(edit.old, edit.new)
        offsets = (self._known.offsets.get(entity, ()) for entity in doubt.entities if entity)
        if doubt.is_whole and self._known.is_reseeded and any(offset in known for known in offsets):
            return Reason.RECREATED
        is_counted_anew = self._known.is_reseeded and any(map(any, self._known.offsets.values()))
        is_lone = doubt.is_own_id and doubt.is_whole and doubt.record.is_asked_without(edit.old)
        if is_counted_anew and is_lone and not doubt.record.held_ids:
            return Reason.RECREATED
        # A small step may be a quantity's, by chance.
        is_part = not doubt.is_whole or not isinstance(doubt.record.new, dict)
        is_telling = abs(offset) > 3 and not names.is_quantity(doubt.name)
        is_mapped = edit.new in images.values() and (self._known.is_reseeded or doubt.record.cause)
        if is_mapped and (is_part or is_telling or names.is_link(doubt.name)):
            return Reason.RECREATED
        return self._cause(doubt, edit)

    def _decide_link(self, doubt: Doubt, edit: Edit) -> str | None:
        """For a value that varied while recording: a link changes only with its record."""
        known, is_counted = self._known, edit.reason == Reason.SERIAL
        is_named = names.entity_of(doubt.name) in known.entities and not names.is_quantity(
            doubt.name
        )
        is_link = names.is_link(doubt.name) or is_named or format_of(edit.old) == "UUID"
        is_link = is_link and edit.reason in IDS and (doubt.is_whole or not is_counted)
        if doubt.is_own_id or doubt.record.is_ambiguous or not is_link:
            return Reason.LEARNED
        if not doubt.is_seeded:
            first = self._fresh.get(_fresh_key(doubt, edit), edit.new)
            doubt.note = f"it always named the record that is now {brief(first)}"
            return Reason.LEARNED if first == edit.new else None
        if due := self._images(doubt, edit):
            return Reason.LEARNED if edit.new in due else self._break(doubt, due)
        is_same_data = (
            known is not self.found and is_counted in known.kept and not known.is_reseeded
        )
        if is_same_data and not (names.is_instance(doubt.name) or names.is_process_id(doubt.name)):
            doubt.note = "it changed only when the data was seeded anew, and that has not happened"
            return None
        return Reason.LEARNED

    def _images(self, doubt: Doubt, edit: Edit) -> set[str]:
        """What the record that had this id has now."""
        if edit.reason != Reason.SERIAL:
            return set(self._known.own.get(edit.old, ()))
        images = self._known.serials.get(edit.old, {})
        return {images[entity] for entity in doubt.entities if entity and entity in images}

    @staticmethod
    def _break(doubt: Doubt, due: set[str]) -> str | None:
        doubt.note = "the data was re-created, but this points to another record now"
        if len(due) == 1:
            doubt.note += f": it should be {brief(quote(min(due)))}"
        return None


def _fresh_key(doubt: Doubt, edit: Edit) -> tuple[str, str]:
    """Counted ids of two kinds of record are equal by chance."""
    return edit.old, min(doubt.entities) if edit.reason == Reason.SERIAL else ""


def _is_new_record(doubt: Doubt, edit: Edit) -> bool:
    """The same content under a new id."""
    record = doubt.record
    if record.is_kept or edit.reason == Reason.NAME:
        return False
    if edit.reason == Reason.SERIAL:
        return doubt.is_own_id and doubt.is_everywhere and not record.is_ambiguous
    if doubt.is_own_id:
        return True
    is_id = names.is_reference(doubt.name) or format_of(edit.old) == "UUID"
    return doubt.is_everywhere and is_id and not any(above.is_kept for above in record.upwards())
