"""Reading counts straight from the body must be indistinguishable from parsing all of it."""

import json
import random

import numpy as np
import pytest

from deciban.count_lists import lift
from deciban.operations import OPERATIONS
from deciban.problems import ProblemError
from deciban.questions.multinomial.schema import MultinomialBatchRequest
from deciban.questions.posterior.schema import PosteriorBatchRequest

FLAT = b'{"successes": [0, 8.0,-2.5e0\t,\r\n9007199254740993], "level": 0.9, "trials" :[ 10,20, 30,1]}'
NESTED = b'{"counts": [[1, 20], [3.0,4] ,[ 0,7 ]], "expected": [[1, 2], [1, 1], [0.5, 3]]}'
PIECES = [
    *(bytes([byte]) for byte in b'[],.019 "-e{}:\x0b\x00'),
    b"null",
    b"nul",
    b".0",
    b"[]",
    b"[2],",
    b"true,",
    b"9" * 20,
    b"",
]


def test_plain_counts_become_arrays():
    rest, arrays = lift(FLAT, PosteriorBatchRequest)
    assert json.loads(rest) == {"successes": [], "level": 0.9, "trials": []}
    np.testing.assert_array_equal(arrays["successes"], [0, 8, -2.5, 2.0**53])
    np.testing.assert_array_equal(arrays["trials"], [10, 20, 30, 1])
    np.testing.assert_array_equal(
        lift(NESTED, MultinomialBatchRequest)[1]["counts"], [[1, 20], [3, 4], [0, 7]]
    )


def outcome(operation, read):
    try:
        return operation.respond(read())
    except ProblemError as error:
        return str(error), vars(error)


def assert_same(path, body):
    operation = OPERATIONS[path]
    assert outcome(operation, lambda: operation.parse(body, b"")) == outcome(
        operation, lambda: operation.read(body)
    ), body


@pytest.mark.parametrize(("path", "body"), [("/posterior/batch", FLAT), ("/multinomial/batch", NESTED)])
def test_a_changed_body_gets_the_parsers_own_answer_or_error(path, body):
    rng = random.Random(0)
    for _ in range(1000):
        place = rng.randrange(len(body))
        assert_same(
            path, body[:place] + rng.choice(PIECES) + body[rng.choice([place, place + 1, len(body)]) :]
        )


@pytest.mark.parametrize(
    "body",
    [
        b'{"successes": [1], "trials": [5], "successes": [2]}',
        b'{"successes": [1], "trials": [5], "succ\\u0065sses": [2]}',
        b'{"prior": {"type": "uniform", "trials": [5]}, "successes": [1], "trials": 7}',
        b'{"successes": [[1]], "trials": [5]}',
        b'{"successes": [1], "trials": 5, "le\\u0000vel": 0.9}',
        b"[1, 2]",
        b'{"successes": [1, [2], [], [3, 4]], "trials": 5}',
        b'{"successes": [1, true, null, "2"], "trials": [5, 5, 5, 5]}',
        b'{"successes": [1], "trials": 5, "prior": {"type": "beta", "alpha": 0.1, "beta": 3e-5, "beta": 1e2}}',
        b'{"successes": [18446744073709551615, 1e999, -0], "trials": 5}',
    ],
)
def test_only_the_list_that_counts_is_read(body):
    assert_same("/posterior/batch", body)


@pytest.mark.parametrize(
    "counts", [b"[[], []]", b"[[1, 2], [3]]", b"[[1, 2], 3]", b"[[1, [2]], [3, 4]]", b"[1, 2]"]
)
def test_rows_that_make_no_table(counts):
    assert_same("/multinomial/batch", b'{"counts": %b}' % counts)
