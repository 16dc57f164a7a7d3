"""What a report says of the method."""

from deciban.questions.common import references
from deciban.questions.common.account import Account, Variation
from deciban.questions.multinomial.schema import MultinomialAnswer, MultinomialRequest

_DEFAULT = (
    "The alternative is an equal mixture of Dirichlet distributions centred on the expected shares, from very wide "
    "to very narrow, so that it allows for large and small departures alike. Each category's share is estimated "
    "on its own, from its count against the rest."
)
_STATED = "The alternative is the Dirichlet that the request states. The shares are estimated under it."


def account(request: MultinomialRequest, answer: MultinomialAnswer) -> Account:
    return Account(
        data=("labels", "counts"),
        rearranged={"categories": [{"label": each.label, "count": each.count} for each in answer.categories]},
        model=[
            "The counts are multinomial. The Bayes factor compares their probability under an alternative, in which "
            "the shares are unknown, with their probability under exactly the expected shares. It is also an "
            "e-value, so the anytime p-value stays valid if the counts are checked again and again.",
            _STATED if request.concentration or request.dirichlet else _DEFAULT,
        ],
        assumptions=[
            "The observations are independent, and each falls in exactly one category.",
            "The categories and their expected shares were chosen without regard to these counts.",
        ],
        references=[references.LINDON_MALEK, references.KASS_RAFTERY],
        variations=_variations(request, answer),
        conclusion={"Evidence": "evidence", "Anytime p-value": "anytime_p_value"},
        words={
            "trials": "Observations",
            "categories": "Categories",
            "categories/count": "Count",
            "categories/expected_share": "Expected share",
            "categories/mean": "Estimated share",
            "expected": "Expected weights",
        },
        omitted=("concentrations",),
    )


def _variations(request: MultinomialRequest, answer: MultinomialAnswer) -> list[Variation]:
    if request.dirichlet or request.concentration:
        widths = {"Narrower: worth twice as many observations": 2.0, "Wider: worth half as many": 0.5}
        scaled = [
            Variation(name, {"concentration": request.concentration * factor})
            if request.concentration
            else Variation(name, {"dirichlet": [shape * factor for shape in request.dirichlet or ()]})
            for name, factor in widths.items()
        ]
        return [*scaled, Variation("The default mixture", {"concentration": None, "dirichlet": None})]
    # A share's standard deviation is about 1 / √(share × concentration) of itself.
    rarest = min(each.expected_share for each in answer.categories if each.expected_share)
    return [
        Variation(f"Expecting {size} departures only", {"concentration": float(f"{worth / rarest:.3g}")})
        for size, worth in (("large", 1), ("moderate", 10), ("small", 100))
    ]
