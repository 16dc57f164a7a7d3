"""`app` is the expert's service, and `floor` is the least that any ASGI service can cost."""

import importlib
import pkgutil

from fastapi import FastAPI

from benchmarks import baseline

MODULES = [
    importlib.import_module(f"{baseline.__name__}.{each.name}")
    for each in pkgutil.iter_modules(baseline.__path__)
]


def app():
    """Each path's route comes first in its own app, so that none pays for matching the others."""
    apps = {}
    for route in [route for module in MODULES if hasattr(module, "router") for route in module.router.routes]:
        apps[route.path] = FastAPI(routes=[route], openapi_url=None)

    async def dispatch(scope, receive, send):
        await apps[scope["path"]](scope, receive, send)

    return dispatch


def floor():
    async def answer(scope, receive, send):
        while (await receive()).get("more_body"):
            pass
        await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"2")]})
        await send({"type": "http.response.body", "body": b"{}"})

    return answer
