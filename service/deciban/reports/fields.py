"""JSON and its schema, laid out as rows and tables. A field that is added to an answer appears by itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import batched
from typing import Any, NamedTuple

from deciban.questions.common.account import Account
from deciban.reports import values
from deciban.reports.names import NAMES, meaning

type Json = dict[str, Any]

MOST_ROWS = 200
_MOST_COLUMNS = 5
_LABELS = ("label", "name", "outcome")
_ESTIMATES = ("mean", "median")
_SHOWN_LOGS = ("log_e_value", "log_bayes_factor", "max_log_bayes_factor")


class Row(NamedTuple):
    name: str
    value: str
    meaning: str


class Table(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str] | int]
    """A number stands for that many rows left out."""
    legend: list[tuple[str, str]]


@dataclass
class Section:
    rows: list[Row] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)


class Place(NamedTuple):
    """Where a value stands in the schema."""

    path: str
    schema: Json
    name: str


class Layout:
    """Of a request, whose values are shown as stated, or of an answer, whose figures are rounded."""

    def __init__(
        self, schema: Json, account: Account, *, is_request: bool = False, threshold: float | None = None
    ) -> None:
        self._definitions, self._root = schema.get("$defs", {}), Place("", schema, "")
        self._account, self._is_request, self._threshold = account, is_request, threshold

    def section(self, document: Json) -> Section:
        section = Section()
        for item in self._items(document, self._root):
            if isinstance(item, Row):
                section.rows.append(item)
            else:
                section.tables.append(item)
        return section

    def figure(self, answer: Json, path: str) -> str:
        """The figure at a path such as `looks/-1/anytime_p_value`."""
        *parents, key = path.split("/")
        holder: Any = answer
        for step in parents:
            holder = holder and holder[int(step) if isinstance(holder, list) else step]
        if holder is None:
            return values.stated(None)
        if isinstance(holder[key], dict) and (estimate := _estimate_key(holder[key])):
            holder, key = holder[key], estimate
        return self._phrase(holder, key)

    def _items(self, record: Json, parent: Place) -> Iterator[Row | Table]:
        for key in self._shown(record):
            value, place = record[key], self._child(parent, key)
            if key == "successes" and "trials" in record and not self._is_request:
                yield Row(_within(parent, "Counts"), _counts(record), "Successes, of all trials.")
            elif _is_estimate(value):
                yield Row(place.name, self._phrase(value, _estimate_key(value)), self._meaning(place, value))
            elif values.is_whole(value):
                yield Row(place.name, self._phrase(record, key), self._meaning(place, record, key))
            elif isinstance(value, list):
                yield from self._tables(value, place)
            else:
                yield from self._items(value, place)

    def _shown(self, record: Json) -> Iterator[str]:
        estimate = _estimate_key(record)
        for key, value in record.items():
            is_merged = (key == "trials" and "successes" in record and not self._is_request) or (
                estimate and key == _interval_key(estimate)
            )
            is_technical = key.startswith(("log_", "log10_")) and key not in _SHOWN_LOGS
            if not (
                value is None or value == [] or is_merged or is_technical or key in self._account.omitted
            ):
                yield key

    def _phrase(self, record: Json, key: str) -> str:
        if self._is_request:
            return values.stated(record[key])
        estimate = _estimate_key(record)
        interval = record[_interval_key(estimate)] if estimate else None
        digits = values.digits_for(interval) if interval and key.endswith((*_ESTIMATES, "mode")) else 3
        phrase = values.computed(key, record[key], digits, self._threshold)
        return f"{phrase} ({values.computed('interval', interval)})" if key == estimate else phrase

    def _meaning(self, place: Place, record: Json, key: str | None = None) -> str:
        text = meaning(place.schema.get("description", ""))
        estimate = _estimate_key(record)
        if estimate and key is None:
            return f"{text} The {estimate}, with its credible interval.".strip()
        return f"{text} Its credible interval is in brackets." if estimate == key else text

    def _tables(self, records: Sequence[Json], place: Place) -> Iterator[Table]:
        """A wide table is cut into several, so that each fits a printed page."""
        indices = _kept(len(records))
        inside = place._replace(name="")
        rows: dict[int, dict[str, Row]] = {}
        nested: list[Table] = []
        for index in indices:
            record = {key: value for key, value in records[index].items() if key not in _LABELS}
            items = list(self._items(record, inside))
            rows[index] = {item.name: item for item in items if isinstance(item, Row)}
            title = _label(records[index], index)
            nested += [
                each._replace(title=f"{title}: {each.title}") for each in items if isinstance(each, Table)
            ]
        legend = {name: row.meaning for cells in rows.values() for name, row in cells.items()}
        parts = -(-len(legend) // _MOST_COLUMNS)
        for part, names in enumerate(
            batched(legend, -(-len(legend) // parts), strict=False) if parts else ()
        ):
            body: list[list[str] | int] = []
            for previous, index in zip([-1, *indices], indices, strict=False):
                if index - previous > 1:
                    body.append(index - previous - 1)
                cells = [
                    rows[index][name].value if name in rows[index] else values.stated(None) for name in names
                ]
                body.append([_label(records[index], index), *cells])
            title = f"{place.name}, continued" if part else place.name
            explained = [] if self._is_request else [(name, legend[name]) for name in names if legend[name]]
            yield Table(title, ["", *names], body, explained)
        yield from nested

    def _child(self, parent: Place, key: str) -> Place:
        path = f"{parent.path}/{key}".lstrip("/")
        schema = self._properties(parent.schema).get(key, {})
        name = self._account.names.get(path) or NAMES.get(path)
        if name is None:
            automatic = key.replace("_", " ")
            title = schema.get("title", automatic)
            is_chosen = title.lower() != automatic
            name = _within(parent, title if is_chosen else NAMES.get(key, automatic.capitalize()))
        return Place(path, schema, name)

    def _properties(self, schema: Json) -> Mapping[str, Json]:
        """Of the object that a schema describes, through references, unions and lists."""
        if "$ref" in schema:
            return self._properties(self._definitions[schema["$ref"].rpartition("/")[2]])
        inner = [*schema.get("anyOf", ()), *([schema["items"]] if "items" in schema else ())]
        found = [schema.get("properties", {}), *map(self._properties, inner)]
        return {key: value for properties in found for key, value in properties.items()}


def _estimate_key(record: Json) -> str:
    """The field that has an interval to go with it, if any does."""
    return next((key for key in record if key.endswith(_ESTIMATES) and record.get(_interval_key(key))), "")


def _interval_key(estimate: str) -> str:
    if estimate in _ESTIMATES:
        return "equal_tailed_interval"
    return f"{estimate.rpartition('_')[0]}_interval"


def _is_estimate(value: Any) -> bool:
    return isinstance(value, dict) and len(value) == 2 and bool(_estimate_key(value))


def _counts(record: Json) -> str:
    return f"{values.stated(record['successes'])} of {values.stated(record['trials'])}"


def _within(parent: Place, name: str) -> str:
    if not parent.name:
        return name
    return f"{parent.name}: {name if name.startswith('Bayes') else name[0].lower() + name[1:]}"


def _label(record: Json, index: int) -> str:
    return next((record[key] for key in _LABELS if record.get(key)), f"{index + 1:,}")


def _kept(count: int) -> list[int]:
    """A long table keeps its start and its end."""
    if count <= MOST_ROWS:
        return list(range(count))
    return [*range(MOST_ROWS // 4), *range(count - MOST_ROWS // 4, count)]
