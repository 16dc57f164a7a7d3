"""What a report says of the method."""

from deciban.questions.bias_probability.report import LIMITS_FIRST, about_bias, bias_conclusion
from deciban.questions.common import other_priors, references
from deciban.questions.common.account import REPRESENTATIVE, Account, Variation, Words
from deciban.questions.common.default_prior import middle_of
from deciban.questions.prevalence.schema import PrevalenceAnswer, PrevalenceRequest, ValidationCounts

_ACCURACIES = {"sensitivity": "true cases", "specificity": "other items"}


def account(request: PrevalenceRequest, answer: PrevalenceAnswer) -> Account:
    fair = request.fair_interval
    if fair and answer.bias_prior:
        variations = other_priors.for_test(answer.bias_prior, middle_of(fair))
    else:
        variations = other_priors.for_estimate(answer.prior)
    halved = {
        name: {
            "type": "beta",
            "alpha": study.successes / 2 + 1,
            "beta": (study.trials - study.successes) / 2 + 1,
        }
        for name in _ACCURACIES
        if isinstance(study := getattr(request, name), ValidationCounts)
    }
    if halved:
        variations.insert(2, Variation("Trusting the validation half as much", halved))
    return Account(
        data=("successes", "trials", *_ACCURACIES),
        model=[
            "An item tests positive if it is a true case that the test catches (its sensitivity), or another item "
            "that the test wrongly flags (1 minus its specificity). The number of positives is binomial with that "
            "combined chance.",
            "An accuracy that is given as a number is taken to be exact. One that is given as validation counts starts "
            "from a uniform prior. Whatever is uncertain about the two is carried into the true rate, and they are "
            "not forced to beat chance.",
            *(about_bias(fair, request.threshold, is_centred=request.prior is None) if fair else []),
        ],
        assumptions=[
            REPRESENTATIVE,
            "The test errs on each item independently.",
            "The test is as accurate on these items as is stated here.",
            *([LIMITS_FIRST] if fair else []),
        ],
        references=[references.ROGAN_GLADEN, references.GELMAN_CARPENTER],
        variations=variations,
        conclusion={
            "True rate (credible interval)": "mean",
            **(bias_conclusion(request.threshold) if fair else {}),
        },
        words={
            "mean": "True rate",
            "uncorrected_rate": Words(
                "Share that tested positive", "With no allowance for the test's errors."
            ),
            "successes": "Items that tested positive",
            "trials": "Items tested",
            **{
                f"{name}/successes": f"Validation: {kind} that it got right"
                for name, kind in _ACCURACIES.items()
            },
            **{f"{name}/trials": f"Validation: {kind} tried" for name, kind in _ACCURACIES.items()},
            **{
                name: Words(name.capitalize(), f"How often it is right on {kind}.")
                for name, kind in _ACCURACIES.items()
            },
        },
        omitted=["bias_prior"] if answer.bias_prior == answer.prior else [],
    )
