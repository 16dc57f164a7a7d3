"""`/<question>/report`."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import orjson

from deciban.engine import Content, Drawing, Operation, Plotting, to_json
from deciban.problems import ProblemError
from deciban.questions.common.account import Account, Variation
from deciban.questions.question import Group
from deciban.schemas.answers import Answer, Caveat
from deciban.schemas.base import Request
lazy from deciban.reports.page import Findings, Outcome, page

HTML = "text/html"
ANSWERS_SECONDS = 15.0
"""The estimated CPU time that the answer and those under other priors may take between them."""
_MOST_VARIATIONS = 3
_SECONDS_A_ROW = 4e-5  # To write a row of the request out, and to read it and its answers back.
_TOO_COSTLY = "Not computed, because the request is so large. Send it with the change that is listed below."


class Reporting(Operation[Request]):
    """A question's own request, answered with a page."""

    media_types = (HTML,)

    def __init__(self, plot: Plotting) -> None:
        description = (
            f"Takes the request of `{plot.question.path}`. Gives one HTML page to keep or print: the answer, its "
            "picture, the data, the model, the answer under other priors, and the request that reproduces it."
        )
        summary = f"A report: {plot.question.single.summary}"
        super().__init__(plot.question, "report", Group.REPORTS, summary, description)
        self._plot, self._answering, self.form = plot, plot.answering, plot.form

    def parse(self, body: bytes, query: bytes) -> Request:
        return self._answering.parse(body, query)

    def seconds(self, task: Request) -> float:
        rows = sum([len(value) for value in vars(task).values() if isinstance(value, list)])
        others = min(_MOST_VARIATIONS * task.seconds(), max(ANSWERS_SECONDS - task.seconds(), 0))
        return self._plot.seconds(Drawing(task, "svg")) + others + _SECONDS_A_ROW * rows

    def respond(self, task: Request) -> Content:
        return f"{HTML}; charset=utf-8", self.write(task)

    def write(self, request: Request, caveats: Sequence[Caveat] = ()) -> bytes:
        """`caveats` are further warnings, such as those from reading a table."""
        return page(self._findings(request, caveats))

    def _findings(self, request: Request, caveats: Sequence[Caveat]) -> Findings:
        answer = self._answering.answer(request)
        account: Account = self.question.load("report").account(request, answer)
        return Findings(
            question=self.question,
            request=request,
            answer=to_json(answer),
            account=account,
            caveats=[*caveats, *answer.warnings],
            picture=self._picture(request, answer),
            outcomes=self._outcomes(request, account.variations[:_MOST_VARIATIONS]),
        )

    def _picture(self, request: Request, answer: Answer) -> bytes:
        pictured = request.for_picture()
        if pictured is not request:
            answer = self._answering.answer(pictured)
        # The page prints the summary and the warnings, so the picture needs no caption.
        return self._plot.draw(pictured, dataclasses.replace(answer, summary="", warnings=[]), "svg")

    def _outcomes(self, request: Request, variations: Sequence[Variation]) -> Iterator[Outcome]:
        seconds = request.seconds()
        for variation in variations:
            try:
                other = self._changed(request, variation)
                if seconds + other.seconds() > ANSWERS_SECONDS:
                    yield Outcome(variation, None, _TOO_COSTLY)
                    continue
                seconds += other.seconds()
                answer = to_json(self._answering.answer(other))
                del other  # A large request weighs more than its answer's JSON.
                yield Outcome(variation, answer)
            except ProblemError as problem:
                yield Outcome(variation, None, f"No answer. {problem}")

    def _changed(self, request: Request, variation: Variation) -> Request:
        """Read as a request of its own, so the change that the page prints is known to work."""
        body = request.model_dump(exclude_unset=True) | dict(variation.changes)
        return self._answering.read(
            orjson.dumps({key: value for key, value in body.items() if value is not None})
        )


def report_operations(plot: Plotting) -> list[Operation[Any]]:
    return [Reporting(plot)]
