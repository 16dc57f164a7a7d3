"""Every path, from the catalogue."""

from collections.abc import Iterator
from typing import Any

from deciban.catalogue import QUESTIONS
from deciban.engine import Answering, Operation, Plotting
from deciban.questions.question import Question
from deciban.reports.operation import report_operations
from deciban.tables.operation import table_operations


def operations_of(question: Question) -> Iterator[Operation[Any]]:
    single = Answering(question, question.single)
    batch = Answering(question, question.batch) if question.batch else None
    plot = Plotting(single)
    yield from filter(None, [single, batch, plot])
    yield from report_operations(plot)
    yield from table_operations(single, batch, plot)


OPERATIONS: dict[str, Operation[Any]] = {
    operation.path: operation for question in QUESTIONS.values() for operation in operations_of(question)
}
