"""The named examples that Swagger UI and the command's help offer."""

from deciban.questions.common.examples import (
    FAIR_OR_ANY_COIN,
    FAIR_OR_SEVENTY_PERCENT,
    SHARED_ERRORS,
    UNRELIABLE_TEST,
    counts,
    example,
    hypotheses,
    point,
)

EXAMPLES = {
    "nine_heads": example(
        "A fair coin or any coin: 9 heads in 10",
        "`fair` says that heads come exactly half the time, and `biased` that any rate is possible. "
        "From even odds, `biased` is now 90.3% likely.",
        **counts(9, 10),
        hypotheses=FAIR_OR_ANY_COIN,
    ),
    "nine_heads_in_full": example(
        "9 heads in 10, with every extra figure",
        "`sensitivity` shows how the evidence depends on what `biased` is taken to mean. `p_value` is the "
        "classical test of `fair`, and `deviance` measures the fit.",
        **counts(9, 10),
        hypotheses=FAIR_OR_ANY_COIN,
        include=["deviance", "sensitivity", "p_value"],
    ),
    "seventy_percent_coin_first": example(
        "A fair coin or a 70% coin: 9 heads in 10",
        "If it must be one of the two, it is 92.5% likely to be the coin that lands heads 70% of the time.",
        **counts(9, 10),
        hypotheses=FAIR_OR_SEVENTY_PERCENT,
    ),
    "seventy_percent_coin_second": example(
        "A fair coin or a 70% coin: 8 heads in 10",
        "If it must be one of the two, it is 84.2% likely to be the coin that lands heads 70% of the time.",
        **counts(8, 10),
        hypotheses=FAIR_OR_SEVENTY_PERCENT,
    ),
    "seventy_percent_coin_both": example(
        "A fair coin or a 70% coin: 17 heads in 20",
        "Two tests of one coin, 9 in 10 and 8 in 10, are added up. The 70% coin is then 98.5% likely.",
        **counts(17, 20),
        hypotheses=FAIR_OR_SEVENTY_PERCENT,
    ),
    "independent_errors": example(
        "An unreliable test, positive ten times in ten",
        "The test is wrong 20% of the time either way. If each repeat errs by itself, ten positives favour "
        "`present` by 1,048,576 to 1.",
        **counts(10, 10),
        hypotheses=UNRELIABLE_TEST,
        evidence_scale="enfsi",
    ),
    "shared_errors": example(
        "An unreliable test whose repeats tend to err together",
        "The test is wrong 20% of the time on average, but more often on some specimens than on others. "
        "Ten positives on one specimen then favour `present` by only about 1,300 to 1.",
        **counts(10, 10),
        hypotheses=SHARED_ERRORS,
        evidence_scale="enfsi",
    ),
    "proportion_bf": example(
        "A fair coin or one that is probably near fair",
        "The alternative expects rates near a half, as R's `proportionBF` does. 9 heads in 10 favour it "
        "by 5.49 to 1.",
        **counts(9, 10),
        hypotheses=hypotheses(null=point(0.5), alternative={"type": "logistic", "center": 0.5, "scale": 0.5}),
    ),
}
BATCH_EXAMPLES = {
    "two_coins": example(
        "A fair coin or a 70% coin",
        "Two tests of ten tosses, and their sum.",
        successes=[9, 8, 17],
        trials=[10, 10, 20],
        hypotheses=FAIR_OR_SEVENTY_PERCENT,
    )
}
