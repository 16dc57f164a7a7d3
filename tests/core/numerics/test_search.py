import math

import pytest

from deciban.core.jit import kernel
from deciban.core.numerics.search import AccuracyError, Probe, find_root


@kernel
def _probe_arctangent(point, goal):
    """Newton's method alone diverges on this from any start that is far away."""
    step = (goal - math.atan(point)) * (1 + point * point)
    return Probe(step < 0, step, abs(step) < 1e-9)


@kernel
def _probe_jump(point, place):
    return Probe(point >= place, math.nan, False)


@kernel
def tangent(angle, guess):
    return find_root(_probe_arctangent, (angle,), -1e10, 1e10, guess)


@kernel
def jump(place, low, high):
    return find_root(_probe_jump, (place,), low, high, math.nan)


@pytest.mark.parametrize("guess", [0.0, 30.0, -1e9, math.nan])
def test_a_bad_guess_still_finds_the_root(guess):
    assert tangent(1.2, guess) == pytest.approx(math.tan(1.2), rel=1e-15)


@pytest.mark.parametrize("place, found", [(0.3, 0.3), (-7e200, -7e200), (-1e301, -1e300)])
def test_bisection_finds_a_jump_or_the_bound_next_to_it(place, found):
    assert jump(place, -1e300, 1e300) == pytest.approx(found, rel=1e-14, abs=1e-15)


def test_a_search_that_cannot_converge_is_refused():
    with pytest.raises(AccuracyError, match="ran out of steps"):
        jump(0.3, math.nan, 1.0)
