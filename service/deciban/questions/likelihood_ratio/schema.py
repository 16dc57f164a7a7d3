"""`/likelihood-ratio`: what do these test results show, given how often the tests err?"""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from deciban.schemas.answers import Answer, Evidence, Output
from deciban.schemas.base import Input, Request
from deciban.schemas.common import Count, EvidenceScale, Fraction, Level, Name, field_error

MAX_TESTS = 64
MAX_OUTCOMES = 64
MAX_REPEATS = 1000

OutcomeCounts = Annotated[list[Count], Field(max_length=MAX_OUTCOMES)]


class ValidatedTest(Input):
    """A test, a study of it on cases whose truth was known, and what it gave in this case."""

    name: Name | None = None
    """What to call it. By default "test 1", "test 2" and so on."""
    outcomes: Annotated[list[Name], Field(min_length=2, max_length=MAX_OUTCOMES)]
    """Everything that the test can report, such as positive, inconclusive and negative."""
    if_true: OutcomeCounts
    """How often the study saw each outcome, in that order, when the claim was true."""
    if_false: OutcomeCounts
    """How often it saw each when the claim was false."""
    observed: Annotated[list[Name], Field(min_length=1, max_length=MAX_REPEATS)]
    """This case's outcomes, one for each time that the test was run."""

    @model_validator(mode="after")
    def _lists_agree(self) -> Self:
        known = set(self.outcomes)
        if len(known) < len(self.outcomes):
            raise field_error("outcomes", "Each outcome needs a name of its own.")
        for field, counts in (("if_true", self.if_true), ("if_false", self.if_false)):
            if len(counts) != len(known):
                message = (
                    f"`{field}` needs a count for each of the {len(known)} outcomes, but has {len(counts)}."
                )
                raise field_error(field, message)
            if not any(counts):
                message = f"`{field}` has no cases. A test means nothing until it is tried on both sides."
                raise field_error(field, message)
        if not known.issuperset(self.observed):
            stray = next(each for each in self.observed if each not in known)
            raise field_error("observed", f"{stray!r} is not one of this test's `outcomes`.")
        return self


class LikelihoodRatioRequest(Request):
    """The results of one or more tests of a claim, each with its validation study."""

    tests: Annotated[list[ValidatedTest], Field(min_length=1, max_length=MAX_TESTS)]
    """The tests. List a test once, with all its repeats in `observed`, since they share one study."""
    pseudocount: Annotated[float, Field(ge=0.01, le=100)] = 1.0
    """Added to every count of a study, so that an error that it never saw is still possible."""
    prior_probability: Fraction | None = None
    """The probability of the claim before these results. Without it there is no posterior probability."""
    level: Level = 0.95
    evidence_scale: EvidenceScale = "lee_wagenmakers"

    def seconds(self) -> float:
        """Rare outcomes and extreme levels need the contour, which is slower than the series."""
        seconds, slowly = 4e-5, 1e-4 if self.pseudocount >= 0.5 else 1e-3
        for test in self.tests:
            each = 2e-5 if self.level <= 0.995 and min(test.if_true + test.if_false) > 1 else slowly
            seconds += each * (len(test.outcomes) + 2) + 5e-8 * len(test.observed) * len(test.outcomes)
        return seconds


@dataclass
class RatioInterval(Output):
    """The credible interval of a likelihood ratio, over the error rates that the study leaves possible."""

    lower: float | None
    """The lower end; null if it is too large for a float."""
    upper: float | None
    """The upper end; null if it is too large for a float."""
    log10_lower: float
    """The log of the lower end, to base 10."""
    log10_upper: float
    """The log of the upper end, to base 10."""


@dataclass
class WeighedOutcome(Output):
    """What one result of a test would show by itself."""

    outcome: str
    """The outcome."""
    observed: int
    """How often it was observed in this case."""
    left_out: bool
    """Whether it counts as a ratio of 1, because it would favour a side on which the study never saw it."""
    evidence: Evidence
    """`true` against `false`, for one such result."""
    equal_tailed_interval: RatioInterval
    """The interval of that ratio."""


@dataclass
class WeighedTest(Output):
    """What one test's results show."""

    name: str
    """The test."""
    evidence: Evidence
    """`true` against `false`, for all its results."""
    equal_tailed_interval: RatioInterval
    """The interval of that ratio."""
    outcomes: list[WeighedOutcome]
    """Each outcome that it can give."""


@dataclass
class LikelihoodRatioAnswer(Answer):
    """The weight of all the results, and of each."""

    evidence: Evidence
    """`true` against `false`: how many times as probable all the results are if the claim is true."""
    equal_tailed_interval: RatioInterval
    """The interval of that ratio."""
    posterior_probability: float | None
    """The probability of the claim after the results; null without a `prior_probability`."""
    tests: list[WeighedTest]
    """Each test by itself."""
    prior_probability: float | None
    """The probability assumed for the claim before the results."""
    pseudocount: float
    """What was added to every count of a study."""
    level: Level
    evidence_scale: EvidenceScale
