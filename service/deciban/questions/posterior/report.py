"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_TRIALS, REPRESENTATIVE, Account
from deciban.questions.posterior.schema import PosteriorAnswer, PosteriorRequest


def account(request: PosteriorRequest, answer: PosteriorAnswer) -> Account:
    return Account(
        data=("successes", "trials"),
        model=[
            "The number of successes is binomial, with one unknown rate. Bayes' rule combines the prior for that "
            "rate with the counts. The estimate is the mean of the result, and the credible interval leaves out "
            "equal probability on each side.",
        ],
        assumptions=[INDEPENDENT_TRIALS, REPRESENTATIVE],
        references=[references.GELMAN_ET_AL, references.BROWN_CAI_DASGUPTA],
        variations=other_priors.for_estimate(answer.prior),
        conclusion={"Rate (credible interval)": "mean", "Median": "median"},
        names={
            "mean": "Rate",
            "posterior": "Posterior",
            "tails": "Probability on each side of a rate",
            "predictive": "Successes to come",
        },
        omitted=("density", "probabilities"),
    )
