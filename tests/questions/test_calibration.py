"""The quick version of `benchmarks.calibration`. It finds gross faults only: the full run is the measure."""

import pytest

from benchmarks import calibration
from benchmarks.calibration_checks import CHECKS, HELD, Check


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: f"{check.question} {check.truth}")
def test_a_default_is_calibrated(check):
    share, _, is_within = calibration.measure(check, effort=0.04)
    assert is_within, share


@pytest.mark.parametrize(("measure", "bound", "chance"), [(HELD, 0.9, 0.66), ("Alarm", 0.05, 0.28)])
def test_the_quick_version_catches_a_gross_fault(measure, bound, chance):
    faulty = Check("/any", "Any", measure, bound, 1000, lambda rng: rng.random() < chance)
    assert not calibration.measure(faulty, effort=0.04)[2]
