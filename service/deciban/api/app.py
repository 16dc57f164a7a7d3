"""The FastAPI application: a route for each operation, the probes and the pages."""

import contextlib
import functools
import http.client
import os
from collections.abc import AsyncIterator, Sequence

import orjson
from fastapi import APIRouter, FastAPI, Request, params
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response

from deciban.api import openapi, probes
from deciban.api.introduction import INTRODUCTION, TAGS
from deciban.api.problems import problem_response
from deciban.api.route import Route
from deciban.api.service import PAGE_PATHS, Recorded, Service
from deciban.api.settings import Settings, read_settings
from deciban.api.swagger import add_swagger
from deciban.field_errors import nearest
from deciban.problems import ProblemError
from deciban.schemas.problem import API_KEY_HEADER
from deciban.version import VERSION


def create_app(settings: Settings | None = None, *, dependencies: Sequence[params.Depends] = ()) -> FastAPI:
    """The service, for any ASGI server, a host's `mount` or a test client.

    `settings` are by default the DECIBAN_* variables. `dependencies` run before each question, and not before the
    probes and the pages.
    """
    return app_of(Service(settings or read_settings(os.environ, {})), dependencies)


def app_of(service: Service, dependencies: Sequence[params.Depends] = ()) -> FastAPI:
    @contextlib.asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        """A mounted app has none. Its first request then loads, and its processes leave when idle."""
        await service.load()
        yield
        await run_in_threadpool(service.lanes.close)

    app = FastAPI(
        title="deciban",
        version=VERSION,
        description=INTRODUCTION,
        openapi_tags=TAGS,
        openapi_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        exception_handlers={ProblemError: _send_problem, HTTPException: _send_http_problem},
    )
    app.state.service = service
    app.include_router(probes.router)
    add_swagger(app, has_keys=bool(service.settings.api_keys))
    app.add_api_route("/openapi.json", _send_document, include_in_schema=False)
    app.include_router(_questions(service), dependencies=dependencies)
    outline, operations = app.openapi, service.operations.values()
    app.openapi = functools.cache(lambda: openapi.complete(outline(), operations))  # type: ignore[method-assign]

    app.add_middleware(Recorded, service=service)
    if origins := service.settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=[API_KEY_HEADER, "X-Request-ID", "Content-Encoding"],
            expose_headers=["Retry-After", "X-Request-ID"],
        )
    return app


def _questions(service: Service) -> APIRouter:
    router = APIRouter(default_response_class=Response)
    for operation in service.operations.values():
        router.post(
            operation.path,
            name=operation.name,
            operation_id=operation.name,
            summary=operation.summary,
            description=operation.description,
            tags=[operation.group.value],
            openapi_extra=operation.openapi(),
        )(Route(operation, service).endpoint)
    return router


async def _send_document(request: Request) -> Response:
    document = await run_in_threadpool(request.app.openapi)
    servers = {"servers": [{"url": prefix}]} if (prefix := request.scope.get("root_path")) else {}
    return Response(orjson.dumps(document | servers), media_type="application/json")


async def _send_problem(_: Request, error: ProblemError) -> Response:
    return problem_response(error)


async def _send_http_problem(request: Request, error: HTTPException) -> Response:
    """For the router's errors, and those of a host's dependencies."""
    status, headers, detail = error.status_code, error.headers or {}, str(error.detail)
    if status == 405:
        detail = f"This path takes {headers.get('Allow', 'GET')}. See /docs."
    elif status == 404 and detail == "Not Found":
        path = request.scope["path"].removeprefix(request.scope.get("root_path", "")).rstrip("/")
        meant = nearest(path, [*request.app.state.service.operations, *PAGE_PATHS])
        detail = "No such path." + (f" The nearest is {meant}." if meant else "") + " See /docs."
    code = http.client.responses.get(status, "error").lower().replace(" ", "_")
    response = problem_response(ProblemError(status, code, detail))
    response.headers.update(headers)
    return response
