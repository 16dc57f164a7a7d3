"""What a report says of the method."""

from deciban.questions.common import other_priors, references
from deciban.questions.common.account import INDEPENDENT_TRIALS, Account
from deciban.questions.model_comparison.report import RIVALS_COMPLETE
from deciban.questions.plan.schema import PlanAnswer, PlanRequest


def account(request: PlanRequest, answer: PlanAnswer) -> Account:
    chances = {
        f"Chance that ‘{each.name}’ wins, if true": f"hypotheses/{index}/probability_right"
        for index, each in enumerate(answer.hypotheses)
    }
    return Account(
        data=("successes", "trials") if request.trials else (),
        model=[
            "The number of successes is binomial, and each hypothesis is a prior for the rate. A hypothesis wins if "
            "the Bayes factor on all the data, old and new, reaches the target in its favour. Its chance of winning "
            "is summed over every count that the further trials could give.",
            "Counts are whole numbers, so the chance does not rise smoothly. A number of trials that was searched "
            "for is the first that reaches the power, and a slightly larger one can fall short.",
        ],
        assumptions=[
            INDEPENDENT_TRIALS,
            "The further trials are like the earlier ones, and are judged once, when all are done.",
            RIVALS_COMPLETE,
        ],
        references=[references.SCHOENBRODT_WAGENMAKERS, references.KASS_RAFTERY],
        variations=other_priors.for_hypotheses(request.hypotheses),
        conclusion={"Further trials": "additional_trials", **chances},
        words={
            "additional_trials": "Further trials",
            "evaluated_trials": "Further trials that the chances are for",
            "evidence": "Evidence so far",
            "hypotheses": "Hypotheses",
            "hypotheses/posterior_probability": "Probability so far",
            "hypotheses/probability_right": "If true: it wins",
            "hypotheses/probability_misleading": "If true: the other wins",
            "hypotheses/probability_undecided": "If true: neither wins",
            "hypotheses/limiting_probability_right": "If true: it wins with endless trials",
            "forecast/probability_wins": "Forecast: the first wins; the second wins",
            "forecast/probability_undecided": "Forecast: neither wins",
            "truth": "Rate supposed in the forecast",
            "target_bayes_factor": "Bayes factor needed",
        },
        omitted=("curve", "curve_points", *(() if request.trials else ("successes", "trials", "evidence"))),
    )
