"""Swagger UI, served with its own assets so that it needs no network.

Every address in it is relative, so it works behind a path prefix and mounted in another app.
"""

from importlib import resources

from fastapi import FastAPI, HTTPException
from starlette.responses import HTMLResponse, RedirectResponse, Response

_STOCK, _OURS = "fastapi_swagger.resources", "deciban.api.assets"
ASSETS = {
    "swagger-ui-bundle.js": (_STOCK, "text/javascript"),
    "swagger-ui.css": (_STOCK, "text/css"),
    "favicon-32x32.png": (_STOCK, "image/png"),
    "page.css": (_OURS, "text/css"),
    "page.js": (_OURS, "text/javascript"),
    "request.js": (_OURS, "text/javascript"),
    "result.js": (_OURS, "text/javascript"),
}


def add_swagger(app: FastAPI, *, has_keys: bool = False) -> None:
    """The page shows its padlocks only if the service `has_keys`."""

    @app.get("/swagger/{name}", include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in ASSETS:
            raise HTTPException(404)
        package, media_type = ASSETS[name]
        # Ours are small, and must match the release that serves them.
        caching = "max-age=3600" if package == _STOCK else "no-cache"
        content = resources.files(package).joinpath(name).read_bytes()
        return Response(content, media_type=media_type, headers={"Cache-Control": caching})

    @app.get("/", include_in_schema=False)
    async def front_door() -> RedirectResponse:
        return RedirectResponse("docs")

    @app.get("/docs/", include_in_schema=False)
    async def with_a_slash() -> RedirectResponse:
        return RedirectResponse("../docs")

    @app.get("/docs", include_in_schema=False)
    async def swagger() -> HTMLResponse:
        page = resources.files("deciban.api").joinpath("swagger.html").read_text("utf-8")
        return HTMLResponse(page.replace("<body>", "<body data-has-keys>") if has_keys else page)
