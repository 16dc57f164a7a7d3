import math
import random

import mpmath
import numpy as np
import pytest
from scipy import stats

from deciban.operations import OPERATIONS


def exact_log_factor(counts, expected, concentration=None, dirichlet=None):
    def log_beta(shapes):
        return sum(map(mpmath.loggamma, shapes)) - mpmath.loggamma(sum(shapes))

    with mpmath.workdps(60):
        shares = list(mpmath.matrix(expected) / mpmath.fsum(expected))
        totals = [concentration] if concentration else [len(counts) * 10**decade for decade in range(6)]
        parts = (
            [list(map(mpmath.mpf, dirichlet))]
            if dirichlet
            else [[total * share for share in shares] for total in totals]
        )
        marginals = [
            mpmath.exp(log_beta([a + n for a, n in zip(part, counts, strict=True)]) - log_beta(part))
            for part in parts
        ]
        null = sum(count * mpmath.log(share) for count, share in zip(counts, shares, strict=True))
        return float(mpmath.log(sum(marginals) / len(parts)) - null)


def random_request(rng):
    expected = [rng.choice([1, 0.1, 10 ** rng.uniform(-9, 2)]) for _ in range(rng.choice([2, 3, 6, 40]))]
    means = [10 ** rng.uniform(0, 14.9) / sum(expected)] * len(expected)
    counts = [
        max(round(rng.gauss(mean * weight, 2 * math.sqrt(mean * weight))), 0)
        for mean, weight in zip(means, expected, strict=True)
    ]
    alternatives = [
        {},
        {"concentration": 10 ** rng.uniform(-6, 16)},
        {"dirichlet": [10 ** rng.uniform(-6, 9) for _ in counts]},
    ]
    return {"counts": counts, "expected": expected, **rng.choice(alternatives)}


@pytest.mark.parametrize("seed", range(60))
def test_the_evidence_is_exact_at_any_count(ask, seed):
    request = random_request(random.Random(seed))
    answer, exact = ask("/multinomial", request), exact_log_factor(**request)
    assert answer["evidence"]["log_bayes_factor"] == pytest.approx(exact, rel=1e-10, abs=1e-10)
    assert answer["anytime_p_value"] == pytest.approx(math.exp(-max(exact, 0)), rel=1e-10, abs=1e-300)
    for category in answer["categories"]:
        assert (
            0 <= category["equal_tailed_interval"]["lower"] <= category["equal_tailed_interval"]["upper"] <= 1
        )


def test_ten_thousand_categories(ask):
    rng = random.Random(0)
    counts = [round(rng.gauss(9e10, 3e5)) for _ in range(10_000)]
    evidence = ask("/multinomial", {"counts": counts, "concentration": 1e16})["evidence"]
    exact = exact_log_factor(counts, [1] * len(counts), 1e16)
    assert evidence["log_bayes_factor"] == pytest.approx(exact, rel=1e-10, abs=1e-10)


def test_it_agrees_with_jasp_and_ssrm(ask):
    """From the tests of jasp-stats/jaspFrequencies and optimizely/ssrm."""
    life_stress = {
        "counts": [15, 11, 14, 17, 5, 11, 10, 4, 8, 10, 7, 9, 11, 3, 6, 1, 1, 4],
        "concentration": 18,
    }
    assert ask("/multinomial", life_stress)["evidence"]["bayes_factor"] == pytest.approx(
        27.1062505863656, rel=1e-10
    )
    split = {"counts": [60, 63, 32], "expected": [0.4, 0.4, 0.2], "dirichlet": [1, 1, 1]}
    assert ask("/multinomial", split)["evidence"]["log_bayes_factor"] == pytest.approx(
        -4.183813982367664, rel=1e-10
    )


@pytest.mark.parametrize(
    "alternative, shapes",
    [({"concentration": 8}, [4, 2, 2]), ({"dirichlet": [3, 2, 1]}, [3, 2, 1])],
)
def test_estimates_are_the_dirichlets_marginals(ask, alternative, shapes):
    counts = [15, 9, 0]
    answer = ask(
        "/multinomial",
        {"counts": counts, "expected": [2, 1, 1], "labels": list("abc"), "level": 0.9, **alternative},
    )
    assert [(each["label"], each["expected_share"]) for each in answer["categories"]] == [
        ("a", 0.5),
        ("b", 0.25),
        ("c", 0.25),
    ]
    for category, count, shape in zip(answer["categories"], counts, shapes, strict=True):
        marginal = stats.beta(shape + count, sum(shapes) + sum(counts) - shape - count)
        assert category["mean"] == pytest.approx(marginal.mean(), rel=1e-10)
        assert list(category["equal_tailed_interval"].values()) == pytest.approx(
            marginal.interval(0.9), rel=1e-10
        )


@pytest.mark.parametrize("alternative", [{}, {"concentration": 5}, {"dirichlet": [1, 1, 1]}])
def test_a_count_where_none_was_expected_rules_the_shares_out(ask, alternative):
    answer = ask("/multinomial", {"counts": [50, 49, 1], "expected": [1, 1, 0], **alternative})
    assert (answer["anytime_p_value"], answer["evidence"]["favors"]) == (0, "different")
    assert answer["warnings"][0]["code"] == "unexpected_category"


@pytest.mark.parametrize("alternative", [{}, {"concentration": 5}])
def test_an_empty_category_with_no_share_is_left_out(ask, alternative):
    evidence = ask("/multinomial", {"counts": [70, 0, 49], "expected": [1, 0, 1], **alternative})["evidence"]
    assert evidence["log_bayes_factor"] == pytest.approx(
        exact_log_factor([70, 49], [1, 1], **alternative), rel=1e-10
    )


@pytest.mark.parametrize(
    "request_", [{"counts": [0, 0, 0]}, {"counts": [7, 0], "expected": [1, 0], "concentration": 2}]
)
def test_counts_that_could_not_differ_are_no_evidence(ask, request_):
    evidence = ask("/multinomial", request_)["evidence"]
    assert (evidence["bayes_factor"], evidence["favors"]) == (pytest.approx(1), None)


@pytest.mark.parametrize(
    "request_, pointer",
    [
        ({"counts": [5]}, "/counts"),
        ({"counts": [10**15, 1]}, "/counts"),
        ({"counts": [1, -1]}, "/counts/1"),
        ({"counts": [1, 2], "expected": [1, 1, 1]}, "/expected"),
        ({"counts": [1, 2], "expected": [0, 0]}, "/expected"),
        ({"counts": [1, 2], "expected": [1, 1e-300]}, "/expected"),
        ({"counts": [1, 2], "labels": list("abc")}, "/labels"),
        ({"counts": [1, 2], "dirichlet": [1, 1], "concentration": 2}, "/dirichlet"),
    ],
)
def test_refusals_name_the_field(refuse, request_, pointer):
    assert refuse("/multinomial", request_)["errors"][0]["pointer"] == pointer


@pytest.mark.parametrize(
    "assumptions", [{}, {"concentration": 3}, {"expected": [3, 2, 1]}, {"dirichlet": [1, 2, 3]}]
)
def test_a_batch_equals_its_single_answers(ask, assumptions):
    rng = random.Random(1)
    sizes = [3] if {"expected", "dirichlet"} & set(assumptions) else [2, 3, 7]
    rows = [[int(10 ** rng.uniform(-1, top)) for _ in range(rng.choice(sizes))] for top in range(1, 15)]
    batch = ask("/multinomial/batch", {"counts": rows, **assumptions})
    singles = [ask("/multinomial", {"counts": row, **assumptions}) for row in rows]
    assert batch["log_bayes_factor"] == [each["evidence"]["log_bayes_factor"] for each in singles]
    assert batch["anytime_p_value"] == pytest.approx(
        [each["anytime_p_value"] for each in singles], rel=1e-15, abs=0
    )


def test_a_bad_row_fails_alone(ask):
    rows = {
        "missing": [None, 5, "row", [1, None], [1, True], [1, "two"]],
        "wrong_length": [[], [4], [1, 2, 3]],
        "negative": [[1, -1]],
        "not_whole": [[1, 0.5]],
        "too_large": [[1e308, 1e308], [10**15, 1]],
    }
    bad = [(code, row) for code, each in rows.items() for row in each]
    answer = ask(
        "/multinomial/batch", {"counts": [*(row for _, row in bad), [9, 0], [9, 1]], "expected": [1, 0]}
    )
    assert [(error["row"], error["code"]) for error in answer["errors"]] == list(
        enumerate(code for code, _ in bad)
    )
    assert answer["log_bayes_factor"] == [None] * len(bad) + [pytest.approx(0), 1e308]
    assert answer["anytime_p_value"] == [None] * len(bad) + [pytest.approx(1), 0]


@pytest.mark.parametrize("rows", [[], [[1]], [[1, -1]]])
def test_a_batch_with_no_good_row(ask, rows):
    answer = ask("/multinomial/batch", {"counts": rows})
    assert (answer["log_bayes_factor"], len(answer["errors"])) == ([None] * len(rows), len(rows))


def test_a_long_batch_equals_its_single_answers(ask):
    """A long batch reuses the terms of equal counts. Those a power of two apart compete for one slot."""
    rng = random.Random(2)
    rows = [[rng.randrange(3) * 2**16 + rng.randrange(3) for _ in range(2)] for _ in range(5000)]
    singles = {
        row: ask("/multinomial", {"counts": row})["evidence"]["log_bayes_factor"]
        for row in set(map(tuple, rows))
    }
    assert ask("/multinomial/batch", {"counts": rows})["log_bayes_factor"] == [
        singles[tuple(row)] for row in rows
    ]


def test_each_share_is_estimated_against_the_rest(ask):
    categories = ask("/multinomial", {"counts": [90, 10, *[0] * 18]})["categories"]
    assert [each["mean"] for each in categories] == pytest.approx(
        [(n + 0.1) / 102 for n in [90, 10, *[0] * 18]]
    )
    assert list(categories[0]["equal_tailed_interval"].values()) == pytest.approx(
        stats.beta(91, 11).interval(0.95)
    )
    empty, full = (
        each["equal_tailed_interval"] for each in ask("/multinomial", {"counts": [0, 9]})["categories"]
    )
    assert (empty["lower"], empty["upper"]) == (0, pytest.approx(1 - 0.025**0.1))
    assert (full["lower"], full["upper"]) == (pytest.approx(0.025**0.1), 1)


@pytest.mark.parametrize("alternative", [{}, {"concentration": 30}])
def test_each_row_may_expect_its_own_shares(ask, alternative):
    rng = random.Random(3)
    expected = [[rng.choice([1, 2, 0.25]) for _ in range(rng.randint(2, 3))] for _ in range(40)]
    counts = [[rng.randrange(200) for _ in weights] for weights in expected]
    answer = ask("/multinomial/batch", {"counts": counts, "expected": expected, **alternative})
    exact = [exact_log_factor(*row, **alternative) for row in zip(counts, expected, strict=True)]
    assert answer["log_bayes_factor"] == pytest.approx(exact, rel=1e-10, abs=1e-10)


def test_bad_weights_fail_their_row_alone(ask):
    expected = [[0, 0], [1, -1], [1, None], None, [1, 1, 1], [1, 0]]
    answer = ask("/multinomial/batch", {"counts": [[5, 1]] * 6, "expected": expected})
    assert [error["code"] for error in answer["errors"]] == [*["bad_expected"] * 3, "missing", "wrong_length"]
    assert answer["log_bayes_factor"][-1] == 1e308


@pytest.mark.parametrize(("expected", "pointer"), [([1, -1], "/expected/1"), ([[1, 1], [1, 1]], "/expected")])
def test_weights_that_fit_no_row_are_refused(refuse, expected, pointer):
    assert (
        refuse("/multinomial/batch", {"counts": [[5, 1]], "expected": expected})["errors"][0]["pointer"]
        == pointer
    )


def test_counts_in_quotes_and_arrays_give_the_same_batch(ask):
    counts, expected = [[90, 10], [45, 55]], [[1, 1], [9, 1]]
    plain = ask("/multinomial/batch", {"counts": counts, "expected": expected})
    assert ask("/multinomial/batch", {"counts": [["90", "10"], ["45", "55"]], "expected": expected}) == plain
    operation, arrays = (
        OPERATIONS["/multinomial/batch"],
        {"counts": np.array(counts), "expected": np.array(expected)},
    )
    answer = operation.answer(operation.read(b'{"counts": [], "expected": []}', arrays))
    assert answer.log_bayes_factor.tolist() == plain["log_bayes_factor"]


@pytest.mark.parametrize("assumptions", [{"concentration": 1000}, {"dirichlet": [500, 500]}])
@pytest.mark.parametrize(("counts", "codes"), [([8, 2], ["prior_dominates"]), ([800, 200], [])])
def test_a_batch_warns_of_a_heavy_prior_as_a_single_answer_does(ask, assumptions, counts, codes):
    for path, sent in (("/multinomial", counts), ("/multinomial/batch", [counts, [5000, 5000]])):
        assert [each["code"] for each in ask(path, {"counts": sent} | assumptions)["warnings"]] == codes
