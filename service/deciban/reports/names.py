"""Plain words for fields, and for the terms that a report cannot do without."""

import re

from deciban.questions.common.account import Words

# A field's name, and a note if that needs one. A field that is not here gets its title and description.
WORDS: dict[str, Words] = {
    "a": Words("Sample a"),
    "b": Words("Sample b"),
    "anytime_p_value": Words("Anytime p-value"),
    "bias_prior": Words("Prior for the figures on bias"),
    "confidence_interval": Words("Confidence interval"),
    "counting": Words(
        "Counting", "Cumulative looks hold the totals so far. Incremental ones hold only new data."
    ),
    "difference": Words("Difference, b − a"),
    "equal_tailed_interval": Words("Credible interval"),
    "evidence": Words("Evidence", "The Bayes factor: what the data alone say."),
    "evidence_scale": Words("Scale of words for evidence", "It names the strength of a Bayes factor."),
    "expected_loss/a": Words(
        "Expected loss from choosing a", "The rate given up on average, if more is better."
    ),
    "expected_loss/b": Words("Expected loss from choosing b"),
    "expected_odds_ratio": Words("Odds ratio expected", "Half of the prior is placed near it."),
    "fair_interval": Words(
        "Rates that count as fair", "The ends are included. Any other rate is called biased."
    ),
    "highest_density_region": Words(
        "Most probable rates", "The shortest range that holds the same probability."
    ),
    "level": Words("Level of the intervals"),
    "log_bayes_factor": Words("Bayes factor"),
    "log_e_value": Words("E-value"),
    "logit_sd_scale": Words(
        "Prior scale of differences", "Of the half-normal prior on the spread of the logits."
    ),
    "mean": Words("Estimate"),
    "median": Words("Median", "The true value is as likely to be above this as below it."),
    "mode": Words("Most probable value"),
    "null_value": Words("Rate tested"),
    "odds_ratio": Words("Odds ratio, b over a"),
    "odds_ratio_interval": Words("Odds ratios not rejected"),
    "odds_ratio_limit": Words("Odds ratio tested", "1 is no difference."),
    "population": Words(
        "Items in all", "The trials were drawn from these, and the rate is that of all of them."
    ),
    "posterior_probability": Words("Probability after the data"),
    "power": Words("Power", "The chance of a right conclusion that is wanted."),
    "prior": Words("Prior"),
    "prior_probability": Words("Probability before the data"),
    "prior_probability_biased": Words(
        "Probability of bias before the data", "This comes from the prior alone."
    ),
    "probability_a_greater": Words("Probability that a is higher"),
    "probability_above": Words("Probability of a rate above the fair range"),
    "probability_above_limit": Words("Probability that the ratio is above its limit"),
    "probability_b_greater": Words("Probability that b is higher"),
    "probability_below": Words("Probability of a rate below the fair range"),
    "probability_below_limit": Words("Probability that the ratio is below its limit"),
    "probability_biased": Words("Probability of bias", "That the rate is outside the fair range."),
    "probability_fair": Words("Probability of a fair rate"),
    "probability_highest": Words("Probability of being the highest"),
    "probability_lowest": Words("Probability of being the lowest"),
    "ratio": Words("Ratio, b over a"),
    "ratio_limit": Words("Limit for the ratio", "1 is no difference."),
    "sd": Words("Standard deviation", "The uncertainty of the estimate."),
    "significance_level": Words("Significance level", "The most that the chance of a false alarm may be."),
    "successes": Words("Successes", "The trials with the outcome being counted, whether it is good or bad."),
    "threshold": Words("Probability needed for a verdict"),
    "trials": Words("Trials"),
    "verdict": Words("Verdict"),
    "weight": Words("Weight"),
}

TERMS = {
    "Prior": "What is assumed about a quantity before the data are seen. The posterior is the result after them.",
    "Credible interval": "A range that holds the true value with the stated probability, if the model is right.",
    "Bayes factor": (
        "How many times better one side predicted the data than the other. It multiplies the odds that held before "
        "the data. It is not the odds that a side is true."
    ),
    "Likelihood ratio": (
        "How many times as probable the results are if the claim is true as if it is false. "
        "It is not the odds that the claim is true."
    ),
    "E-value": "Evidence against a tested value that stays valid however often the data are looked at.",
    "Anytime p-value": (
        "If the tested value is right, the chance that this ever falls to 0.05 is at most 5%, "
        "however often the data are looked at."
    ),
    "Odds ratio": "One rate's odds (successes to failures) over another's. For rare outcomes it is near their ratio.",
    "Logit": "The natural logarithm of a rate's odds. A step of 0.1 changes the odds by about 10%.",
}

# A figure that is null is left off the page, and so is the clause that says when it is.
_WHEN_NULL = re.compile(r"(?:; (?:also )?|(?<=\.) |^)[Nn]ull .*?(?:\.(?=\s|$)|$)")


def note_from(description: str) -> str:
    text = _WHEN_NULL.sub("", " ".join(description.split())).strip()
    return text if not text or text.endswith((".", "?")) else f"{text}."


def terms_in(text: str) -> dict[str, str]:
    lowered = text.lower()
    return {term: definition for term, definition in TERMS.items() if term.lower() in lowered}
