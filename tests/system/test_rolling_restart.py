"""Two replicas behind HAProxy, configured as in deploy/."""

import contextlib
import os
import socket
import subprocess

import httpx
import pytest

from tests.harness import ROOT, Load, Server, eventually, examples

pytestmark = pytest.mark.system

REQUESTS_BETWEEN_STEPS = 25
PICTURES = ("/plot", "/report")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_ready(url):
    with contextlib.suppress(httpx.TransportError):
        return httpx.get(f"{url}/readyz", trust_env=False).is_success


def test_a_rolling_restart_under_load_loses_no_request():
    with contextlib.ExitStack() as stack:

        def start(port):
            return stack.enter_context(Server(port=port, drain_seconds=2))

        def await_traffic(replica):
            def answered():
                return replica.metric("deciban_requests_total", path="/posterior", status="200")

            target = answered() + REQUESTS_BETWEEN_STEPS
            eventually(lambda: answered() >= target, seconds=60)

        replicas = [start(0), start(0)]
        ports = {"LISTEN": free_port(), "FIRST": replicas[0].port, "SECOND": replicas[1].port}
        addresses = {name: f"127.0.0.1:{port}" for name, port in ports.items()}
        proxy = stack.enter_context(
            subprocess.Popen(["haproxy", "-f", ROOT / "deploy" / "haproxy.cfg"], env=os.environ | addresses)
        )
        stack.callback(proxy.kill)
        url = f"http://{addresses['LISTEN']}"
        eventually(lambda: is_ready(url))

        document = replicas[0].client.get("/openapi.json").json()
        requests = [(path, body) for path, _, body in examples(document) if not path.endswith(PICTURES)]
        requests.append(("/posterior/plot", {"successes": 8, "trials": 10}))
        load = Load(url, requests, seconds=240)
        stack.callback(load.process.kill)
        for old in replicas:
            await_traffic(old)
            old.process.terminate()
            assert old.process.wait(60) == 0
            await_traffic(start(old.port))
        assert load.process.poll() is None
        result = load.stop()

    print(result)
    assert result["failures"] == 0
