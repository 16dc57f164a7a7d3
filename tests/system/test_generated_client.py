"""A standard generator makes a working client from the OpenAPI document."""

import importlib
import os
import subprocess
import sys

import httpx
import pytest

from tests.harness import examples, first_examples

pytestmark = pytest.mark.system

# It needs an older httpx than the service does, so it is installed apart.
GENERATOR = "openapi-python-client==0.29.1"


@pytest.fixture(scope="module")
def generated(server_url, tmp_path_factory):
    """The folder of the generated package, which is named `generated`."""
    tools, folder = tmp_path_factory.mktemp("generator"), tmp_path_factory.mktemp("client")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--quiet", "--target", tools, GENERATOR], check=True
    )
    (folder / "openapi.json").write_bytes(httpx.get(f"{server_url}/openapi.json", trust_env=False).content)
    (folder / "config.yaml").write_text(CONFIG)
    options = ["--path=openapi.json", "--config=config.yaml", "--meta=none", "--output-path=generated"]
    subprocess.run(
        [sys.executable, "-m", "openapi_python_client", "generate", "--fail-on-warning", *options],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(tools)},
        check=True,
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        yield folder / "generated"


CONFIG = """
post_hooks: []
content_type_overrides:
  image/svg+xml: application/octet-stream
  image/png: application/octet-stream
  text/csv: application/octet-stream
"""


def operation(generated, name):
    (source,) = generated.glob(f"api/*/{name}.py")
    return importlib.import_module(f"generated.api.{source.parent.name}.{name}")


def test_it_sends_every_example_and_reads_the_whole_answer(generated, server_url, service):
    package, models = importlib.import_module("generated"), importlib.import_module("generated.models")
    with package.Client(
        server_url, raise_on_unexpected_status=True, httpx_args={"trust_env": False}
    ) as client:
        first = first_examples(service.document)
        for path, _, body in examples(service.document):
            if path.endswith(("/plot", "/report")) and not (
                path.startswith("/pool/") and body == first[path]
            ):
                continue
            described = service.document["paths"][path]["post"]
            model = described["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[
                2
            ]
            request = getattr(models, model).from_dict(body)
            answer = operation(generated, described["operationId"]).sync(client=client, body=request)
            expected = service.post(path, body)
            if path.endswith("/plot"):
                assert answer.payload.read() == expected.content
            elif path.endswith("/report"):
                assert answer == expected.text
            else:
                assert answer.to_dict() == expected.json()


def test_it_gives_typed_answers_and_typed_problems(generated, server_url):
    package, models = importlib.import_module("generated"), importlib.import_module("generated.models")
    ask = operation(generated, "bias_probability").sync
    with package.Client(server_url, httpx_args={"trust_env": False}) as client:
        answer = ask(
            client=client, body=models.BiasProbabilityRequest(successes=15, trials=20, threshold=0.9)
        )
        problem = ask(client=client, body=models.BiasProbabilityRequest(successes=21, trials=20))
    assert answer.probability_biased == pytest.approx(0.9051, abs=5e-5)
    assert answer.evidence.favors == "biased"
    assert problem.errors[0].pointer == "/successes"
