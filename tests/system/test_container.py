"""Builds and runs the Dockerfile with buildah, without a Docker engine, on Debian with conda-forge's Python."""

import json
import os
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.harness import ROOT, Server, first_examples

pytestmark = pytest.mark.system

# That of the official image. orjson's wheel needs a newer glibc than Debian 12 has.
BASE_RELEASE = "trixie"
# The machine's own certificates, for a network that has its own authority.
CERTIFICATES = "/etc/ssl/certs"
TRUST = f"--volume={CERTIFICATES}:{CERTIFICATES}:ro"


def output(*command):
    result = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, timeout=900)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout.strip()


class Container:
    def __init__(self, folder):
        self._buildah = (
            "buildah",
            "--storage-driver=vfs",
            f"--root={folder}/store",
            f"--runroot={folder}/run",
        )
        self._make_base(f"{folder}/base")
        arguments = ("--isolation=chroot", "--pull-never", "--format=docker", TRUST)
        self.buildah("bud", *arguments, "--build-arg=BASE_IMAGE=localhost/base", "--tag=deciban", ".")
        self.config = json.loads(self.buildah("inspect", "--type=image", "deciban"))["Docker"]["config"]
        self._name = self.buildah("from", "--pull-never", "deciban")

    def _make_base(self, tree):
        release = output("sh", "-c", ". /etc/os-release && echo $VERSION_CODENAME")
        mirror = output("apt-get", "indextargets", "--format=$(REPO_URI)", f"Release: {release}").split()[0]
        output("debootstrap", "--variant=minbase", BASE_RELEASE, tree, mirror)
        python = f"python={(ROOT / '.python-version').read_text().strip()}"
        place = (f"--prefix={tree}/opt/python", "--relocate-prefix=/opt/python")
        output("micromamba", "create", "--yes", "--quiet", *place, "--channel=conda-forge", python)
        base = self.buildah("from", "scratch")
        self.buildah("add", base, tree, "/")
        path = "--env=PATH=/opt/python/bin:/usr/sbin:/usr/bin:/sbin:/bin"
        self.buildah("config", path, f"--env=PIP_CERT={CERTIFICATES}/ca-certificates.crt", base)
        self.buildah("commit", "--rm", base, "base")

    def buildah(self, *arguments):
        return output(*self._buildah, *arguments)

    def command(self, *arguments, port=0):
        # The container shares this machine's network, so it must keep to loopback.
        settings = ("--env=DECIBAN_HOST=127.0.0.1", f"--env=DECIBAN_PORT={port}")
        return (*self._buildah, "run", "--isolation=chroot", *settings, self._name, "--", *arguments)


@pytest.fixture(scope="module")
def container():
    if os.geteuid() != 0:
        pytest.skip("debootstrap needs root")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Container(folder)


@pytest.fixture(scope="module")
def server(container):
    assert container.config["Cmd"] == ["serve"]
    with Server(container.command(*container.config["Entrypoint"])) as server:
        yield server


@pytest.fixture(scope="module")
def compose():
    return yaml.safe_load(output("docker-compose", "config"))["services"]["deciban"]


def test_it_runs_as_a_user_who_cannot_write_to_the_install(container, server):
    assert {each.uids().effective for each in server.family() if each.name() == "deciban"} == {10001}
    assert output(*container.command("find", "/opt/deciban", "-writable")) == ""


@pytest.mark.parametrize(
    ("path", "body", "expected"),
    [
        ("/bias-probability", {"successes": 8, "trials": 10}, 0.8870),
        ("/bias-probability", {"successes": 7, "trials": 10}, 0.7330),
        ("/pool", {"samples": [{"successes": 8, "trials": 10}, {"successes": 7, "trials": 10}]}, 0.9051),
    ],
)
def test_it_finds_the_bias_of_the_founding_examples(server, path, body, expected):
    assert server.client.post(path, json=body).json()["probability_biased"] == pytest.approx(
        expected, abs=5e-5
    )


def test_it_compares_the_founding_models(server):
    answer = server.client.post("/model-comparison", json={"successes": 9, "trials": 10}).json()
    assert answer["hypotheses"][1]["posterior_probability"] == pytest.approx(512 / 567, rel=1e-12)


def test_it_answers_on_every_path_and_compiles_nothing(server):
    for path, body in first_examples(server.client.get("/openapi.json").json()).items():
        assert server.client.post(path, json=body).status_code == 200, path
    assert server.client.post("/pool/table", content="successes,trials\n8,10\n7,10\n").status_code == 200
    assert "Compiling" not in server.event_log.read_text()


def test_the_health_check_tells_a_live_service_from_none(container, server):
    _, *check = container.config["Healthcheck"]["Test"]
    assert subprocess.run(container.command(*check, port=server.port)).returncode == 0
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        command = container.command(*check, port=deaf.getsockname()[1])
        assert subprocess.run(command, capture_output=True).returncode != 0


def test_compose_is_valid_and_confined(compose):
    assert "127.0.0.1" in str(compose["ports"][0])
    assert (compose["read_only"], compose["cap_drop"]) == (True, ["ALL"])
    assert compose["mem_limit"]
    assert "/readyz" in compose["healthcheck"]["test"][-1]
