"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import (
    REPRESENTATIVE,
    Account,
    Words,
    about_drawing,
    about_population,
)
from deciban.questions.posterior.schema import PosteriorAnswer, PosteriorRequest


def account(request: PosteriorRequest, answer: PosteriorAnswer) -> Account:
    return Account(
        data=("successes", "trials"),
        model=[
            "The number of successes is binomial, with one unknown rate. Bayes' rule combines the prior for that "
            "rate with the counts. The estimate is the mean of the result, and the credible interval leaves out "
            "equal probability on each side.",
            *about_population(request.population),
        ],
        assumptions=[about_drawing(request.population), REPRESENTATIVE],
        references=[references.GELMAN_ET_AL, references.BROWN_CAI_DASGUPTA],
        variations=other_priors.for_estimate(answer.prior),
        conclusion={"Rate (credible interval)": "mean", "Median": "median"},
        words={
            "mean": "Rate",
            "posterior": Words("Prior for further data", "The posterior: it carries these counts forward."),
            "prior_effective_sample_size": "Weight of the prior, in trials",
            "quantiles/probability": "Probability at or below",
            "quantiles/value": "Rate",
            "tails": "Rates of interest",
            "tails/value": "Rate",
            "tails/probability_below": "Probability of a lower rate",
            "tails/probability_above": "Probability of a higher rate",
            "future_trials": "Trials to predict",
            "predictive/mean": "Successes expected in the trials to come",
            "predictive/sd": "Their standard deviation",
            "support_interval": Words(
                "Rates that the data support", "Their density rose by the support factor."
            ),
            "support_factor": "Support factor",
        },
        omitted=("density", "density_points", "probabilities"),
    )
