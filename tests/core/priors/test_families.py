"""Forgetting a step in adding a family is an error."""

from typing import Literal, get_args

import pytest

from deciban.schemas import priors
from deciban.schemas.priors.family import Continuous


def test_a_file_that_is_not_registered_is_an_error(monkeypatch, tmp_path):
    (tmp_path / "forgotten.py").touch()
    monkeypatch.setattr(priors, "__path__", [*priors.__path__, str(tmp_path)])
    with pytest.raises(TypeError, match=r"forgotten\.py to `SinglePrior`"):
        priors._check_every_file_is_registered()


def test_a_family_with_no_form_or_name_cannot_be_used():
    class Unfinished(Continuous):
        type: Literal["unfinished"]

    with pytest.raises(TypeError, match="'form', 'name'"):
        Unfinished(type="unfinished")


@pytest.mark.parametrize("family", get_args(priors.SinglePrior))
def test_each_family_is_exported_with_examples_and_a_phrase(family):
    (name,) = get_args(family.model_fields["type"].annotation)
    assert getattr(priors, family.__name__) is family
    assert family.model_validate({"type": name} | family.examples[0]).phrase(str).startswith(("a ", "the "))
