"""All that a client or the library can be asked: the questions, and each one's picture, report and table."""

import functools
from typing import Any, Literal

from deciban.catalogue import QUESTIONS
from deciban.client.calls import Call, Upload, given
from deciban.client.method import Method
from deciban.client.questions import QuestionMethods, QuestionName
from deciban.questions.question import Question

type TableFormat = Literal["json", "csv", "parquet", "arrow", "svg", "png", "html"]


class Methods(QuestionMethods):
    @Method
    def plot(
        self, /, question: QuestionName, *, format: Literal["svg", "png"] = "svg", **fields: Any
    ) -> Call[bytes]:
        """The picture for a question, named as its method is, and given that method's arguments by name."""
        path = f"{named(question).path}/plot"
        return Call(path, [given(fields)], bytes, media_type="image/", query={"format": format})

    @Method
    def report(self, /, question: QuestionName, **fields: Any) -> Call[bytes]:
        """The report for a question, as one HTML page in UTF-8. It takes the arguments that `plot` does."""
        return Call(f"{named(question).path}/report", [given(fields)], bytes, media_type="text/html")

    @Method
    def table(
        self, /, question: QuestionName, source: object, *, format: TableFormat = "json", **query: Any
    ) -> Call[Any]:
        """A question asked of a file, by its path or its bytes, or of any dataframe.

        The keyword arguments name its columns and give the question's other fields. The result is the question's
        answer, or its batch's. In any other `format` than `json` it is bytes.
        """
        asked, query = named(question), given(query) | {"format": format}
        if format != "json":
            return Call(f"{asked.path}/table", [Upload(source)], bytes, media_type="", query=query)
        answer = asked.single.answer | asked.batch.answer if asked.batch else asked.single.answer
        return Call(f"{asked.path}/table", [Upload(source)], answer, query=query)


def named(name: str) -> Question:
    if name not in QUESTIONS:
        raise ValueError(f"No question is named {name!r}. Choose from: {', '.join(QUESTIONS)}.")
    return QUESTIONS[name]


@functools.cache
def method_names() -> list[str]:
    return [
        name
        for kind in (QuestionMethods, Methods)
        for name, value in vars(kind).items()
        if isinstance(value, Method)
    ]
