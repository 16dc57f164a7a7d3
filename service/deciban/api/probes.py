"""What an orchestrator and a monitor ask. None of it needs an API key."""

from typing import Literal

from fastapi import APIRouter, Request
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from pydantic import BaseModel, Field
from starlette.responses import PlainTextResponse

from deciban.api.openapi import described_problem
from deciban.problems import ProblemError

router = APIRouter(tags=["Operations"], generate_unique_id_function=lambda route: route.name)


class Health(BaseModel):
    """A probe's answer."""

    status: Literal["ok"] = Field(description="Always `ok`. A failed probe is a problem with status 503.")


@router.get("/healthz", summary="Is the process alive?")
async def health() -> Health:
    """Answers even under overload and during shutdown. Use it as the liveness probe."""
    return Health(status="ok")


@router.get(
    "/readyz",
    summary="Should it get new requests?",
    responses={503: described_problem("The service is shutting down.")},
)
async def readiness(request: Request) -> Health:
    """Fails from the moment that shutdown begins. Use it as the readiness probe."""
    if request.app.state.service.is_draining:
        raise ProblemError(503, "shutting_down", "This replica is shutting down. Use another.")
    return Health(status="ok")


@router.get("/metrics", summary="Prometheus metrics", response_class=PlainTextResponse)
async def metrics(request: Request) -> PlainTextResponse:
    """Requests by path and status, their durations, and the load of heavy work, over all workers."""
    text = generate_latest(request.app.state.service.metrics)
    return PlainTextResponse(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
