"""Parse, answer or refuse, with no transport. HTTP, the library and the command all come through here."""

import codecs
import contextlib
import functools
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, NamedTuple
from urllib.parse import parse_qsl

import orjson
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from deciban.errors import RefusalError
from deciban.field_errors import Schema, invalid_request
from deciban.problems import ProblemError
from deciban.questions.question import Form, Group, Question
from deciban.schemas.answers import Answer
from deciban.schemas.base import Request
from deciban.schemas.batch import BatchRequest
from deciban.schemas.problem import FieldError
lazy from deciban import count_lists
lazy from deciban.plots.canvas import render

JSON = "application/json"
IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
DRAWING_SECONDS = 0.4

type ImageFormat = Literal["svg", "png"]
type Content = tuple[str, bytes | memoryview]
"""A media type and a body. A plain tuple, because one is built for every request."""


class Operation[Task](ABC):
    """One path: bytes in, bytes out. Each step raises `ProblemError` for what it refuses."""

    media_types: ClassVar[tuple[str, ...]]
    """Those that its answer may have."""
    query: type[BaseModel] | None = None
    """Its query's parameters, if it takes any."""
    form: Form | None = None
    """What its JSON body holds. An operation that takes a file has none."""

    def __init__(self, question: Question, suffix: str, group: Group, summary: str, description: str) -> None:
        self.question, self.group, self.summary, self.description = question, group, summary, description
        self.path = f"{question.path}/{suffix}" if suffix else question.path
        self.name = f"{question.name}_{suffix}" if suffix else question.name

    @abstractmethod
    def parse(self, body: bytes, query: bytes) -> Task:
        """Check the request. This takes time in proportion to its size, and computes nothing."""

    @abstractmethod
    def seconds(self, task: Task) -> float:
        """An estimate of the CPU time that `respond` takes."""

    @abstractmethod
    def respond(self, task: Task) -> Content: ...

    def openapi(self) -> dict[str, Any]:
        """What the OpenAPI document says of it, beyond what `form`, `query` and `media_types` imply."""
        return {}


class Answering(Operation[Request]):
    """A question, or its batch."""

    media_types = (JSON,)
    form: Form

    def __init__(self, question: Question, form: Form) -> None:
        self.form, self._is_batch = form, form is question.batch
        suffix, group = ("batch", Group.BATCHES) if self._is_batch else ("", question.group)
        super().__init__(question, suffix, group, form.summary, form.description)
        self._validate = form.request.__pydantic_validator__.validate_json

    def read(self, body: bytes, columns: Mapping[str, Any] | None = None) -> Request:
        """`columns` are a batch's columns as float arrays. They replace the empty lists that `body` has for them."""
        try:
            request: Request = self._validate(body.removeprefix(codecs.BOM_UTF8), context=columns)
        except ValidationError as error:
            raise invalid_request(error, self._schema) from None
        return request

    def answer(self, request: Request) -> Answer:
        try:
            return self._compute(request)
        except RefusalError as refusal:
            raise refused(refusal) from None

    def parse(self, body: bytes, query: bytes) -> Request:
        request = self._read_batch(body) if self._is_batch else self.read(body)
        refuse_query(query)
        return request

    def _read_batch(self, body: bytes) -> Request:
        assert issubclass(self.form.request, BatchRequest)
        rest, columns = count_lists.lift(body, self.form.request)
        if columns:
            # An error is found again in the body as it was sent, so that its place there is true.
            with contextlib.suppress(ProblemError):
                return self.read(rest, columns)
        return self.read(body)

    def seconds(self, task: Request) -> float:
        return task.seconds()

    def respond(self, task: Request) -> Content:
        return JSON, to_json(self.answer(task))

    @functools.cached_property
    def _compute(self) -> Callable[[Request], Answer]:
        module = self.question.load("answer")
        compute: Callable[[Request], Answer] = module.answer_batch if self._is_batch else module.answer
        return compute

    @functools.cached_property
    def _schema(self) -> Schema:
        return self.form.request.model_json_schema()


class ImageQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal["svg", "png"] = Field(default="svg", description="The image format.")


class Drawing(NamedTuple):
    request: Request
    format: ImageFormat


class Plotting(Operation[Drawing]):
    """A question's own request, answered with a picture."""

    media_types = tuple(IMAGE_TYPES.values())
    query = ImageQuery

    def __init__(self, answering: Answering) -> None:
        question = answering.question
        super().__init__(
            question, "plot", Group.PLOTS, question.picture_summary, question.picture_description
        )
        self.answering, self.form = answering, answering.form

    def parse(self, body: bytes, query: bytes) -> Drawing:
        return Drawing(self.answering.read(body), read_query(ImageQuery, query).format)

    def seconds(self, task: Drawing) -> float:
        return DRAWING_SECONDS + 2 * task.request.for_picture().seconds()

    def respond(self, task: Drawing) -> Content:
        request = task.request.for_picture()
        return IMAGE_TYPES[task.format], self.draw(request, self.answering.answer(request), task.format)

    def draw(self, request: Request, answer: Answer, format: ImageFormat) -> bytes:
        """`request` has been through `for_picture`, and `answer` is its answer."""
        try:
            return render(self.question.load("picture").draw, request, answer, format)
        except RefusalError as refusal:
            raise refused(refusal) from None


def refused(refusal: RefusalError) -> ProblemError:
    field = FieldError(pointer=refusal.pointer, detail=refusal.detail)
    return ProblemError(422, refusal.code, refusal.detail, [field])


def to_json(answer: Answer) -> bytes:
    """Arrays become lists, and NaN and infinities null."""
    return orjson.dumps(answer, vars, orjson.OPT_SERIALIZE_NUMPY)


def refuse_query(query: bytes) -> None:
    if query:
        raise ProblemError(422, "invalid_query", "This path takes no query. Put its fields in the JSON body.")


def read_query[Query: BaseModel](model: type[Query], query: bytes) -> Query:
    try:
        return model.model_validate(dict(parse_qsl(query.decode("latin-1"), keep_blank_values=True)))
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "extra_forbidden":
            detail = f"Unknown query parameter. This path takes: {', '.join(model.model_fields)}."
        else:
            detail = f"Query parameter `{fault['loc'][0]}`: {fault['msg']}."
        raise ProblemError(422, "invalid_query", detail) from None
