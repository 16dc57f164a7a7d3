"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import counts, example, hypotheses, point

_TWO_COINS = hypotheses(fair=point(0.5), seventy_percent=point(0.7))

EXAMPLES = {
    "nine_heads": example(
        "A fair coin or any coin: 9 heads in 10",
        "Exactly 512/567 = 90.30% for `biased`. A JAGS run of this model printed 0.916, which is sampling noise.",
        **counts(9, 10),
    ),
    "nine_heads_in_full": example(
        "The same, with deviance, sensitivity and p-value",
        "The deviance has mean 3.4905, pD 2.6411 and DIC 6.1316.",
        **counts(9, 10),
        include=["deviance", "sensitivity", "p_value"],
    ),
    "seventy_percent_coin_first": example(
        "A fair coin or a 70% coin: 9 in 10",
        "92.54% for the 70% coin.",
        **counts(9, 10),
        hypotheses=_TWO_COINS,
    ),
    "seventy_percent_coin_second": example(
        "A fair coin or a 70% coin: 8 in 10",
        "84.16% for the 70% coin.",
        **counts(8, 10),
        hypotheses=_TWO_COINS,
    ),
    "seventy_percent_coin_both": example(
        "A fair coin or a 70% coin: both", "98.50% for the 70% coin.", **counts(17, 20), hypotheses=_TWO_COINS
    ),
    "independent_errors": example(
        "An unreliable test, repeated with independent errors",
        "Ten positives at 20% error each way give a likelihood ratio of 1,048,576.",
        **counts(10, 10),
        hypotheses=hypotheses(absent=point(0.2), present=point(0.8)),
        evidence_scale="enfsi",
    ),
    "shared_errors": example(
        "An unreliable test, repeated with shared errors",
        "At a correlation of 0.1 (concentration 1/0.1 − 1), the same ten positives give only 1,327.",
        **counts(10, 10),
        hypotheses=hypotheses(
            absent={"type": "beta_mean", "mean": 0.2, "concentration": 9},
            present={"type": "beta_mean", "mean": 0.8, "concentration": 9},
        ),
        evidence_scale="enfsi",
    ),
    "proportion_bf": example(
        "The default test of R's `proportionBF`",
        "A logistic alternative gives a log Bayes factor of 1.7021.",
        **counts(9, 10),
        hypotheses=hypotheses(null=point(0.5), alternative={"type": "logistic"}),
    ),
}
BATCH_EXAMPLES = {
    "two_coins": example(
        "A fair coin or a 70% coin",
        "Two tests and their sum.",
        successes=[9, 8, 17],
        trials=[10, 10, 20],
        hypotheses=_TWO_COINS,
    )
}
