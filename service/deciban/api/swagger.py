"""Swagger UI, served with its own assets so that it needs no network."""

from importlib import resources

from fastapi import FastAPI, HTTPException
from starlette.responses import HTMLResponse, RedirectResponse, Response

ASSETS = {
    "swagger-ui-bundle.js": "text/javascript",
    "swagger-ui.css": "text/css",
    "favicon-32x32.png": "image/png",
}


def add_swagger(app: FastAPI, *, has_keys: bool = False) -> None:
    # Starlette's StaticFiles would start threads, and a worker that forks must have none.
    @app.get("/swagger/{name}", include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in ASSETS:
            raise HTTPException(404)
        content = resources.files("fastapi_swagger.resources").joinpath(name).read_bytes()
        return Response(content, media_type=ASSETS[name], headers={"Cache-Control": "max-age=3600"})

    @app.get("/", include_in_schema=False)
    async def front_door() -> RedirectResponse:
        return RedirectResponse("/docs")

    @app.get("/docs", include_in_schema=False)
    async def swagger() -> HTMLResponse:
        return HTMLResponse(resources.files("deciban.api").joinpath("swagger.html").read_bytes())
