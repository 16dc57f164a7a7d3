"""`create_app()` in other people's servers, apps and tests."""

import re
import subprocess
import sys
from typing import Annotated

import httpx
import pytest
from fastapi import Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.testclient import TestClient

from deciban.api.app import app_of
from deciban.api.service import Service
from deciban.api.settings import Settings
from tests.api.toy import CATALOGUE
from tests.harness import environment

KEY = "a-key-of-16-characters"


def toy_app(dependencies=(), **settings):
    return app_of(Service(Settings(access_log=False, **settings), CATALOGUE), dependencies)


def test_a_mounted_app_keeps_every_guard_and_lane():
    host, app = FastAPI(), toy_app(api_keys=KEY, max_body_bytes=2000)
    host.mount("/evidence", app)
    with TestClient(host) as client:
        assert client.post("/evidence/work", json={}).status_code == 401
        client.headers["x-api-key"] = KEY
        for estimate in (0, 0.005, 2):
            assert client.post("/evidence/work", json={"estimate": estimate}).status_code == 200
        assert client.post("/evidence/work", content=b" " * 2001).status_code == 413
        assert "nearest is /work." in client.post("/evidence/wrok").json()["detail"]
        assert 'path="/work",status="200"} 3.0' in client.get("/evidence/metrics").text
        assert client.get("/evidence/openapi.json").json()["servers"] == [{"url": "/evidence"}]
    app.state.service.lanes.close()


def test_dependencies_and_middleware_run():
    def member(role: Annotated[str, Header()], response: Response):
        if role != "member":
            raise HTTPException(403, "Members only.")
        response.headers["x-role"] = role

    async def audit(request: Request):
        bodies.append(await request.body())

    app, bodies = toy_app([Depends(member), Depends(audit)]), []

    @app.middleware("http")
    async def stamp(request, call_next):
        response = await call_next(request)
        response.headers["x-stamp"] = "yes"
        return response

    # Without `with` there is no lifespan, and each request has an event loop of its own.
    client = TestClient(app)
    refused = client.post("/work", json={}, headers={"role": "guest"})
    assert (refused.status_code, refused.json()["detail"]) == (403, "Members only.")
    for estimate in (0, 0.005, 0.005):
        response = client.post("/work", json={"estimate": estimate}, headers={"role": "member"})
        assert (response.status_code, response.headers["x-role"], response.headers["x-stamp"]) == (
            200,
            "member",
            "yes",
        )
        assert bodies[-1] == response.request.content
    assert client.get("/healthz").status_code == 200
    assert app.openapi()["paths"]["/work"]["post"]["parameters"][0]["name"] == "role"


SCRIPT = """
import os
import deciban
from fastapi.testclient import TestClient

del os.fork
print("started")
client = TestClient(deciban.create_app())
print(client.post("/posterior/batch", json={"successes": [8] * 9000, "trials": 10}).json()["mean"][-1])
"""


def test_a_script_needs_no_main_guard_and_no_fork(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    options = {"env": environment(access_log=False), "capture_output": True, "text": True, "timeout": 900}
    result = subprocess.run([sys.executable, script], **options)
    assert result.returncode == 0, result.stderr
    started, mean = result.stdout.split()
    assert (started, float(mean)) == ("started", pytest.approx(9 / 12))


def test_uvicorn_serves_the_factory_behind_a_prefix_on_the_standard_event_loop():
    options = [
        "--factory",
        "deciban:create_app",
        "--port=0",
        "--root-path=/api",
        "--loop=asyncio",
        "--no-access-log",
    ]
    command, settings = (
        [sys.executable, "-m", "uvicorn", *options],
        environment(api_keys=KEY, access_log=False),
    )
    with subprocess.Popen(command, env=settings, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                counts = {"successes": 8, "trials": 10}
                assert client.post("/posterior", json=counts).status_code == 401
                answer = client.post("/posterior", json=counts, headers={"x-api-key": KEY}).json()
                assert answer["mean"] == pytest.approx(9 / 12)
                assert client.get("/openapi.json").json()["servers"] == [{"url": "/api"}]
        finally:
            process.terminate()
