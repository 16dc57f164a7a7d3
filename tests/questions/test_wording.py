"""Summaries and warnings say what is true of the case."""

import re

import pytest

import deciban
from deciban.catalogue import QUESTIONS
from deciban.questions.common import wording
from tests.hard_inputs import seeded
from tests.priors import UNIFORM, codes, hypotheses, point


def counts(successes, trials, **fields):
    return {"successes": successes, "trials": trials, **fields}


OUTWEIGHED = [{"name": "others", "prior": point(0.5), "weight": 100}, *hypotheses(point(0.8), UNIFORM)]


@pytest.mark.parametrize(
    ("path", "body", "phrase"),
    [
        ("/bias-probability", counts(48, 71, threshold=0.9), "89.99"),
        (
            "/bias-probability",
            counts(15, 20, prior_probability_biased=0.5),
            "uniform prior rescaled to 50% biased",
        ),
        (
            "/model-comparison",
            counts(1, 1, hypotheses=hypotheses(point(0.9996), point(0.01))),
            "by 99.96 to 1",
        ),
        ("/model-comparison", counts(1, 1, hypotheses=hypotheses(point(0.6), point(0.2))), "by 3 to 1"),
        ("/model-comparison", counts(9, 10, hypotheses=OUTWEIGHED), "favour the other hypotheses"),
        ("/plan", counts(20, 20), f"leads by {2**20 // 21:,} to 1"),
        ("/sequential", {"looks": [counts(9000, 10000)], "counting": "cumulative"}, "p-value under 1e-300"),
    ],
)
def test_summaries(ask, path, body, phrase):
    assert phrase in ask(path, body)["summary"]


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        (counts(7, 10), "the data point the other way"),
        (counts(8, 10), "more of its lead to its prior"),
        (counts(8, 10, prior_probability_biased=0.61), None),
        (counts(16, 20), None),
    ],
)
def test_a_lead_that_leans_on_the_prior(ask, body, phrase):
    answer = ask("/bias-probability", body)
    assert codes(answer) == (["leans_on_prior"] if phrase else [])
    assert all(phrase in warning["detail"] for warning in answer["warnings"])


def test_a_field_in_the_query_is_refused(service):
    response = service.post("/posterior?level=0.5", counts(8, 10))
    assert (response.status_code, response.json()["code"]) == (422, "invalid_query")


@pytest.mark.parametrize(
    ("mean", "lower", "upper", "written"),
    [
        (0.75, 0.482, 0.94, "75.0% (95% credible interval 48.2% to 94.0%)"),
        (0.5077, 0.5038, 0.5116, "50.77% (95% credible interval 50.38% to 51.16%)"),
        (6.9e-5, 1.7e-5, 1.57e-4, "0.0069% (95% credible interval 0.0017% to 0.016%)"),
        (0.99989, 0.9995, 0.999987, "99.989% (95% credible interval 99.950% to 99.9987%)"),
        (0.02, 1e-30, 0.12, "2.0% (95% credible interval 0% to 12.0%)"),
        (4e-12, 1.09e-12, 8.77e-12, "4.00e-12 (95% credible interval 1.09e-12 to 8.77e-12)"),
    ],
)
def test_a_rate_keeps_the_digits_that_matter(mean, lower, upper, written):
    assert wording.estimate(mean, lower, upper, 0.95) == written


@seeded(60)
def test_a_summary_never_says_that_the_data_favour_the_other_side_of_its_claim(rng):
    trials, lower = rng.randint(1, 200), rng.uniform(0, 0.9)
    fair = {"lower": rng.choice([0, lower]), "upper": lower + 10 ** rng.uniform(-3, -1)}
    answer = deciban.bias_probability(round(lower * trials), trials, fair_interval=fair, threshold=0.9)
    agrees = (answer.probability_biased > 0.5) == (answer.evidence.favors == "biased")
    assert ("favour that" in answer.summary, "point the other way" in answer.summary) == (agrees, not agrees)
    assert answer.summary.startswith(f"The verdict is {answer.verdict}:")


def test_looks_are_counted_from_one(ask):
    answer = ask("/sequential", {"looks": [counts(5, 10), counts(30, 30)], "counting": "incremental"})
    assert answer["rejected_at"] == 1
    assert answer["summary"].startswith("You may stop: a rate of 50% was rejected at the 5% level at look 2")


@pytest.mark.parametrize(
    "name", ["posterior", "bias_probability", "pool", "model_comparison", "plan", "sequential", "multinomial"]
)
def test_an_examples_note_quotes_its_answer(ask, name):
    question = QUESTIONS[name]
    for example in question.single.examples.values():
        summary = ask(question.path, example["value"])["summary"]
        assert len(re.findall(r"\.(?: |$)", summary)) <= 3
        figures = re.findall(r"\d+\.\d+%?|(?<=takes )\d+|look \d+", example["description"])
        assert [figure for figure in figures if figure not in summary] == [], summary


def test_a_stated_rate_is_no_power_of_ten_in_percent():
    assert [wording.stated_rate(each) for each in (2.5e-7, 1e-8, 1)] == ["0.000025%", "1e-08", "100%"]
