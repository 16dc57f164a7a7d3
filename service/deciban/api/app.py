"""The application: the gateway in front, and FastAPI behind it for the document, the pages and the probes."""

import asyncio
import contextlib
import functools
from collections.abc import AsyncIterator, Sequence
from typing import Any

import orjson
from fastapi import APIRouter, FastAPI, Request
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import ASGIApp

from deciban.api import openapi, probes
from deciban.api.gateway import Gateway
from deciban.api.introduction import INTRODUCTION, TAGS
from deciban.api.problems import reply
from deciban.api.route import QuestionRoute
from deciban.api.settings import Settings
from deciban.api.swagger import add_swagger
from deciban.field_errors import nearest
from deciban.problems import ProblemError
from deciban.schemas.problem import API_KEY_HEADER
from deciban.version import VERSION

PAGE_PATHS = ("/docs", "/openapi.json", "/healthz", "/readyz", "/metrics")


class Application:
    """`asgi` is what a server runs."""

    def __init__(self, settings: Settings, routers: Sequence[APIRouter]) -> None:
        self.routes = {
            route.path: route
            for router in routers
            for route in router.routes
            if isinstance(route, QuestionRoute)
        }
        self._api = api = FastAPI(
            title="deciban",
            version=VERSION,
            description=INTRODUCTION,
            openapi_tags=TAGS,
            openapi_url=None,
            redirect_slashes=False,
            lifespan=self._lifespan,
            exception_handlers={ProblemError: _send_problem, HTTPException: self._send_routing_problem},
        )
        api.include_router(probes.router)
        add_swagger(api)
        api.add_api_route("/openapi.json", self._send_document, include_in_schema=False)
        for router in routers:
            api.include_router(router, responses=openapi.question_responses())

        self.gateway = api.state.gateway = Gateway(api, self.routes, PAGE_PATHS, settings)
        self.asgi: ASGIApp = self.gateway
        if settings.cors_origins:
            self.asgi = CORSMiddleware(
                self.gateway,
                allow_origins=settings.cors_origins,
                allow_methods=["GET", "POST"],
                allow_headers=[API_KEY_HEADER, "X-Request-ID"],
                expose_headers=["Retry-After", "X-Request-ID"],
            )

    @functools.cached_property
    def document(self) -> dict[str, Any]:
        """The OpenAPI document."""
        return openapi.complete(self._api.openapi(), self.routes.values())

    async def _send_document(self) -> Response:
        return Response(orjson.dumps(self.document), media_type="application/json")

    @contextlib.asynccontextmanager
    async def _lifespan(self, _: FastAPI) -> AsyncIterator[None]:
        chores = asyncio.create_task(self.gateway.keep_house())
        yield
        chores.cancel()
        await asyncio.wait([chores])

    async def _send_routing_problem(self, request: Request, error: HTTPException) -> Response:
        if error.status_code == 405:
            allowed = (error.headers or {}).get("Allow", "GET")
            problem = ProblemError(405, "method_not_allowed", f"This path takes {allowed}. See /docs.")
        else:
            meant = nearest(request.scope["path"].rstrip("/"), [*self.routes, *PAGE_PATHS])
            problem = ProblemError(404, "not_found", f"No such path. The nearest is {meant}. See /docs.")
        response = await _send_problem(request, problem)
        response.headers.update(error.headers or {})
        return response


async def _send_problem(_: Request, error: ProblemError) -> Response:
    status, headers, body = reply(error)
    return Response(body, status, {name.decode(): value.decode() for name, value in headers})
