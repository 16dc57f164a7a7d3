"""A test's sensitivity and specificity: from the request to the core, and into words."""

from deciban.core.prevalence.likelihood import Likelihood, prepare
from deciban.core.priors import build
from deciban.core.priors.component import Prior
from deciban.questions.common import priors, wording
from deciban.questions.prevalence.schema import AccuracySpec, PrevalenceRequest
from deciban.schemas.common import Counts


def likelihood_of(request: PrevalenceRequest) -> Likelihood:
    sensitivity = _resolve(request.sensitivity, "/sensitivity")
    return prepare(
        request.successes, request.trials, sensitivity, _resolve(request.specificity, "/specificity")
    )


def _resolve(accuracy: AccuracySpec, pointer: str) -> Prior:
    if isinstance(accuracy, int | float):
        return build.point(accuracy)
    if isinstance(accuracy, Counts):
        return build.beta(accuracy.successes + 1, accuracy.trials - accuracy.successes + 1)
    return priors.resolve(accuracy, pointer)


def studies_allow_the_counts(request: PrevalenceRequest) -> bool:
    """Whether some true rate gives the share of positives exactly, at the accuracies that two studies observed."""
    first, second = request.sensitivity, request.specificity
    if not (
        isinstance(first, Counts)
        and isinstance(second, Counts)
        and first.trials * second.trials * request.trials
    ):
        return False
    ends = first.successes / first.trials, 1 - second.successes / second.trials
    return min(ends) <= request.successes / request.trials <= max(ends)


def in_words(name: str, accuracy: AccuracySpec) -> str:
    if isinstance(accuracy, int | float):
        return f"a {name} of exactly {wording.stated_rate(accuracy)}"
    if isinstance(accuracy, Counts):
        return f"a {name} of {wording.counts(accuracy.successes, accuracy.trials)}"
    return f"{wording.prior(accuracy)} for the {name}"
