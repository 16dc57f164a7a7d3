"""The client's methods, answered in this process. `deciban.posterior` and the rest are those of `LIBRARY`."""

import typing
from typing import Any
from urllib.parse import urlencode

import numpy as np
from numpy.typing import NDArray

from deciban.client.calls import Call, Fields, Upload, decode, encode, is_numeric_array
from deciban.client.errors import error_for
from deciban.client.methods import Methods
from deciban.engine import Answering, to_json
from deciban.operations import OPERATIONS
from deciban.problems import ProblemError
from deciban.schemas.answers import Answer
from deciban.schemas.base import Request
from deciban.schemas.batch import MAX_ROWS, BatchAnswer, BatchRequest, CountColumns, column_places


class Library(Methods):
    batch_rows = MAX_ROWS

    def send[Result](self, call: Call[Result]) -> Result:
        try:
            return call.join([_carry_out(call, body) for body in call.bodies])
        except ProblemError as error:
            raise error_for(error.problem) from None


def _carry_out(call: Call[Any], body: Fields | Upload) -> Any:
    """Going through JSON, as a client's call does, is what keeps the two alike. Only columns go around it."""
    operation: Any = OPERATIONS.get(call.path)
    if operation is None:
        raise ProblemError(404, "not_found", "This question takes no rows, so it has no table.")
    if isinstance(body, Upload):
        result = operation.ask(body.source, call.query)
        if isinstance(result, Answer):
            return (
                _with_lists(result)
                if isinstance(result, BatchAnswer)
                else decode(type(result), to_json(result))
            )
        return result
    if isinstance(operation, Answering) and issubclass(call.result, BatchAnswer):
        arrays = {
            name: value for name, value in body.items() if _goes_as_array(operation.form.request, name, value)
        }
        return _with_lists(operation.answer(operation.read(encode(body | dict.fromkeys(arrays, ())), arrays)))
    task = operation.parse(encode(body), urlencode(call.query).encode())
    return decode(call.result, operation.respond(task)[1])


def _goes_as_array(request: type[Request], name: str, value: Any) -> bool:
    if not is_numeric_array(value):
        return False
    if issubclass(request, CountColumns):
        return value.ndim == 1 and _holds_array(request.model_fields[name].annotation)
    return issubclass(request, BatchRequest) and name in request.columns and value.ndim == 2


def _holds_array(annotation: Any) -> bool:
    return typing.get_origin(annotation) in (NDArray, np.ndarray) or any(
        map(_holds_array, typing.get_args(annotation))
    )


def _with_lists[Batch](answer: Batch) -> Batch:
    for _, owner, field in column_places(answer):
        if isinstance(values := getattr(owner, field), np.ndarray):
            cells = values.tolist()
            if values.dtype == float:
                for row in np.flatnonzero(~np.isfinite(values)).tolist():
                    cells[row] = None
            setattr(owner, field, cells)
    return answer


LIBRARY = Library()
