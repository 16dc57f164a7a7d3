"""JSON and its schema, laid out as rows and tables. A field that is added to an answer appears by itself."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched, pairwise
from typing import Any, NamedTuple

from deciban.questions.common import wording
from deciban.questions.common.account import Account, Words
from deciban.reports import values
from deciban.reports.names import WORDS, note_from

type Json = dict[str, Any]

MOST_ROWS = 200
_KEPT_AT_EACH_END = 50
_MOST_COLUMNS = 4
_LABELS = ("label", "name", "outcome")
_ESTIMATES = ("mean", "median")
_SHOWN_LOGS = ("log_e_value", "log_bayes_factor")
_NOTHING = values.stated("", None)


class Row(NamedTuple):
    name: str
    value: str
    note: str


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str] | int]
    """A number stands for that many rows left out."""
    notes: list[Words]


@dataclass
class Section:
    rows: list[Row] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


class Place(NamedTuple):
    """Where a value stands in the schema, and what to call it."""

    path: str
    schema: Json
    name: str = ""
    note: str = ""


class RequestLayout:
    """Shows each value as it was stated."""

    def __init__(self, schema: Json, account: Account) -> None:
        self._definitions, self._root, self._account = schema.get("$defs", {}), Place("", schema), account

    def section(self, document: Json) -> Section:
        items = list(self._items(document, self._root))
        return Section(
            [item for item in items if isinstance(item, Row)],
            [item for item in items if isinstance(item, Table)],
        )

    def _items(self, record: Json, parent: Place) -> Iterator[Row | Table]:
        for key, value in record.items():
            place = self._child(parent, key)
            if value is None or value == [] or self._is_left_out(record, key, place):
                continue
            if row := self._row(record, key, place, parent):
                yield row
            elif isinstance(value, list):
                yield from self._tables(value, place)
            else:
                yield from self._items(value, place)

    def _is_left_out(self, record: Json, key: str, place: Place) -> bool:
        return key in self._account.omitted or place.path in self._account.omitted

    def _row(self, record: Json, key: str, place: Place, parent: Place) -> Row | None:
        """None if the value needs rows or a table of its own."""
        value = record[key]
        return (
            Row(place.name, values.stated(place.path, value), place.note) if values.is_whole(value) else None
        )

    def _tables(self, records: Sequence[Json], place: Place) -> Iterator[Table]:
        """A wide table is cut into several, so that each fits a printed page."""
        rows: dict[int, dict[str, Row]] = {}
        nested: list[Table] = []
        for index in _kept(len(records)):
            record = {key: value for key, value in records[index].items() if key not in _LABELS}
            items = list(self._items(record, place._replace(name="")))
            rows[index] = {item.name: item for item in items if isinstance(item, Row)}
            label = _label(records[index], index)
            nested += [
                each._replace(title=f"{label}: {each.title}") for each in items if isinstance(each, Table)
            ]
        notes = {name: row.note for cells in rows.values() for name, row in cells.items()}
        width = math.ceil(len(notes) / math.ceil(len(notes) / _MOST_COLUMNS)) if notes else 1
        for part, names in enumerate(batched(notes, width, strict=False)):
            body: list[list[str] | int] = []
            for previous, index in pairwise([-1, *rows]):
                if index - previous > 1:
                    body.append(index - previous - 1)
                cells = [rows[index][name].value if name in rows[index] else _NOTHING for name in names]
                body.append([_label(records[index], index), *cells])
            title = f"{place.name}, continued" if part else place.name
            yield Table(
                title, ["", *names], body, [Words(name, notes[name]) for name in names if notes[name]]
            )
        yield from nested

    def _child(self, parent: Place, key: str) -> Place:
        path = f"{parent.path}/{key}".lstrip("/")
        schema = self._properties(parent.schema).get(key, {})
        words = self._account.words.get(path) or WORDS.get(path)
        if isinstance(words, str):
            words = Words(words)
        if words is None:
            title = schema.get("title", key.replace("_", " ")).capitalize()
            name, note = WORDS.get(key) or Words(title, note_from(schema.get("description", "")))
            words = Words(_within(parent, name), note)
        return Place(path, schema, *words)

    def _properties(self, schema: Json) -> Mapping[str, Json]:
        """Of the object that a schema describes, through references, unions and lists."""
        if "$ref" in schema:
            return self._properties(self._definitions[schema["$ref"].rpartition("/")[2]])
        inner = [*schema.get("anyOf", ()), *schema.get("oneOf", ()), *filter(None, [schema.get("items")])]
        found = [schema.get("properties", {}), *map(self._properties, inner)]
        return {key: value for properties in found for key, value in properties.items()}


class AnswerLayout(RequestLayout):
    """Rounds each figure, and joins an estimate to its interval and successes to their trials."""

    def __init__(self, schema: Json, account: Account, request: Json) -> None:
        super().__init__(schema, account)
        self._rounding = values.Rounding(threshold=request.get("threshold"), has_shares=account.has_shares)
        self._level = request.get("level")

    def figure(self, answer: Json, path: str) -> str:
        """The figure at a path such as `looks/-1/anytime_p_value`."""
        *parents, key = path.split("/")
        holder: Any = answer
        for step in parents:
            holder = holder and holder[int(step) if isinstance(holder, list) else step]
        if holder is None:
            return _NOTHING
        if _is_estimate(holder[key]):
            return self.figure(answer, f"{path}/{_estimate_key(holder[key])}")
        return self._phrase(holder, key, path)

    def _is_left_out(self, record: Json, key: str, place: Place) -> bool:
        estimate = _estimate_key(record)
        return (
            super()._is_left_out(record, key, place)
            or (key == "trials" and "successes" in record)
            or (estimate != "" and key == _interval_key(estimate))
            or (key.startswith(("log_", "log10_")) and key not in _SHOWN_LOGS)
        )

    def _row(self, record: Json, key: str, place: Place, parent: Place) -> Row | None:
        if key == "successes" and "trials" in record:
            return Row(_within(parent, "Observed"), _observed(record[key], record["trials"]), "")
        if _is_estimate(record[key]):
            estimate = _estimate_key(record[key])
            return self._row(record[key], estimate, place._replace(path=f"{place.path}/{estimate}"), parent)
        if not values.is_whole(record[key]):
            return None
        note = place.note
        if key == _estimate_key(record) and self._level:
            average = key.rpartition("_")[2]
            note = (
                f"{note} {average.capitalize()} and {wording.stated_percent(self._level)} credible interval."
            )
        return Row(place.name, self._phrase(record, key, place.path), note.strip())

    def _phrase(self, record: Json, key: str, path: str) -> str:
        estimate = _estimate_key(record)
        interval = (
            record[_interval_key(estimate)] if estimate and key.endswith((*_ESTIMATES, "mode")) else None
        )
        phrase = self._rounding.figure(path, record[key], interval)
        return f"{phrase} ({self._rounding.figure(path, interval)})" if key == estimate else phrase


def _estimate_key(record: Json) -> str:
    """The field that has an interval to go with it, if any does."""
    return next((key for key in record if key.endswith(_ESTIMATES) and record.get(_interval_key(key))), "")


def _interval_key(estimate: str) -> str:
    return "equal_tailed_interval" if estimate in _ESTIMATES else f"{estimate.rpartition('_')[0]}_interval"


def _is_estimate(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 2 and bool(_estimate_key(value))


def _observed(successes: int, trials: int) -> str:
    return wording.counts(successes, trials) + (f" ({wording.rate(successes / trials)})" if trials else "")


def _within(parent: Place, name: str) -> str:
    if not parent.name:
        return name
    return f"{parent.name}: {name if name.startswith('Bayes') else name[0].lower() + name[1:]}"


def _label(record: Json, index: int) -> str:
    return next((record[key] for key in _LABELS if record.get(key)), f"{index + 1:,}")


def _kept(count: int) -> Sequence[int]:
    if count <= MOST_ROWS:
        return range(count)
    return [*range(_KEPT_AT_EACH_END), *range(count - _KEPT_AT_EACH_END, count)]
