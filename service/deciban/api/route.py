"""The route of each operation. FastAPI reads its endpoint's signature for the OpenAPI document."""

import inspect
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query
from fastapi.routing import APIRoute
from starlette.responses import JSONResponse, Response

from deciban.api.problems import Reply
from deciban.engine import Answering, Operation
from deciban.operations import OPERATIONS


class QuestionRoute(APIRoute):
    operation: Operation[Any]

    def answer(self, task: Any) -> Reply:
        media_type, body = self.operation.respond(task)
        return 200, [(b"content-type", media_type.encode()), (b"content-length", b"%d" % len(body))], body


def router_of(operation: Operation[Any]) -> APIRouter:
    def endpoint() -> None: ...

    parameters: dict[str, Any] = {}
    if operation.form:
        parameters["request"] = Annotated[
            operation.form.request, Body(openapi_examples=dict(operation.form.examples))
        ]
    if operation.query:
        parameters["query"] = Annotated[operation.query, Query()]
    endpoint.__signature__ = inspect.Signature(
        [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind)
            for name, kind in parameters.items()
        ]
    )
    is_json = isinstance(operation, Answering)
    router = APIRouter(route_class=QuestionRoute)
    router.add_api_route(
        operation.path,
        endpoint,
        methods=["POST"],
        operation_id=operation.name,
        summary=operation.summary,
        description=operation.description,
        tags=[operation.group.value],
        response_model=operation.form.answer if is_json else None,
        response_class=JSONResponse if is_json else Response,
        openapi_extra=operation.openapi() or None,
    )
    router.routes[0].operation = operation
    return router


ROUTERS = [router_of(operation) for operation in OPERATIONS.values()]
