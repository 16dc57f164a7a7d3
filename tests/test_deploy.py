"""The Kubernetes manifests, against the Kubernetes schemas and against the service's own settings."""

import kubernetes_validate
import pytest
import yaml

from deciban.api.settings import MEBIBYTE, Settings, read_settings
from tests.harness import ROOT

KUBERNETES_VERSION = "1.34"
MANIFESTS = {
    manifest["kind"]: manifest
    for manifest in (yaml.safe_load(file.read_text()) for file in (ROOT / "deploy" / "kubernetes").iterdir())
}


@pytest.mark.parametrize("kind", ["Deployment", "Service", "HorizontalPodAutoscaler", "PodDisruptionBudget"])
def test_a_manifest_matches_its_schema(kind):
    kubernetes_validate.validate(MANIFESTS[kind], KUBERNETES_VERSION, strict=True)
    misspelt = MANIFESTS[kind] | {"spec": MANIFESTS[kind]["spec"] | {"selecter": {}}}
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(misspelt, KUBERNETES_VERSION, strict=True)


def test_the_selectors_find_the_pods():
    labels = MANIFESTS["Deployment"]["spec"]["template"]["metadata"]["labels"]
    assert MANIFESTS["Service"]["spec"]["selector"] == labels
    assert MANIFESTS["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"] == labels


def test_a_pod_is_withdrawn_before_it_stops_and_has_time_to_finish():
    pod = MANIFESTS["Deployment"]["spec"]["template"]["spec"]
    [container] = pod["containers"]
    settings = read_settings(
        {each["name"]: each["value"] for each in container["env"] if "value" in each}, {}
    )
    readiness = container["readinessProbe"]
    assert readiness["periodSeconds"] * readiness["failureThreshold"] < settings.drain_seconds
    longest = settings.drain_seconds + settings.queue_seconds + settings.compute_seconds
    assert longest < pod["terminationGracePeriodSeconds"]


def test_the_memory_that_is_asked_for_covers_the_services_own_limit():
    [container] = MANIFESTS["Deployment"]["spec"]["template"]["spec"]["containers"]
    compose = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["deciban"]
    requested = int(container["resources"]["requests"]["memory"].removesuffix("Mi")) * MEBIBYTE
    limits = (
        container["resources"]["limits"]["memory"].removesuffix("Gi"),
        compose["mem_limit"].removesuffix("g"),
    )
    assert 1.1 * Settings().max_memory_bytes < requested <= min(map(int, limits)) * 1024 * MEBIBYTE
