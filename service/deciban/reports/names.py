"""Plain words for fields, and for the terms that a report cannot do without."""

import re

NAMES = {
    "a": "Sample a",
    "b": "Sample b",
    "anytime_p_value": "Anytime p-value",
    "bias_prior": "Prior for the figures on bias",
    "confidence_interval": "Confidence interval",
    "difference": "Difference, b − a",
    "equal_tailed_interval": "Credible interval",
    "evidence": "Evidence",
    "evidence_scale": "Scale of words for evidence",
    "expected_loss/a": "Expected loss from choosing a",
    "expected_loss/b": "Expected loss from choosing b",
    "fair_interval": "Rates that count as fair",
    "highest_density_region": "Most probable rates",
    "level": "Level of the intervals",
    "log_bayes_factor": "Bayes factor",
    "log_e_value": "E-value",
    "log_marginal_likelihood": "Log probability of the data",
    "logit_sd_scale": "Prior scale of differences",
    "max_log_bayes_factor": "Largest possible Bayes factor",
    "mean": "Estimate",
    "median": "Median estimate",
    "mode": "Most probable value",
    "null_value": "Rate tested",
    "odds_ratio": "Odds ratio, b over a",
    "p_value": "P-value",
    "posterior_probability": "Probability after the data",
    "prior_effective_sample_size": "Weight of the prior, in trials",
    "prior_probability": "Probability before the data",
    "prior_probability_biased": "Probability of bias before the data",
    "probability_a_greater": "Probability that a is higher",
    "probability_above_limit": "Probability that the ratio is above the limit",
    "probability_b_greater": "Probability that b is higher",
    "probability_below_limit": "Probability that the ratio is below the limit",
    "probability_biased": "Probability of bias",
    "probability_fair": "Probability of a fair rate",
    "probability_highest": "Probability of being the highest",
    "probability_lowest": "Probability of being the lowest",
    "ratio": "Ratio, b over a",
    "ratio_limit": "Limit for the ratio",
    "sd": "Standard deviation",
    "threshold": "Probability needed for a verdict",
    "version": "Version",
}

TERMS = {
    "Prior": "What is assumed about a quantity before the data are seen. The posterior is the result after them.",
    "Credible interval": "A range that holds the true value with the stated probability, if the model is right.",
    "Bayes factor": (
        "How many times better one side predicted the data than the other: the figure under “Evidence”. "
        "It multiplies the odds that held before the data. It is not the odds that a side is true."
    ),
    "Likelihood ratio": (
        "How many times more probable the results are if the claim is true than if it is false. "
        "It is not the odds that the claim is true."
    ),
    "E-value": "Evidence against a tested value that stays valid however often the data are looked at.",
    "Anytime p-value": (
        "If the tested value is right, the chance that this ever falls to 0.05 is at most 5%, "
        "however often the data are looked at."
    ),
    "Logit": "The natural logarithm of a rate's odds. A step of 0.1 changes the odds by about 10%.",
}

# A figure that is null is left off the page, and so is the clause that says when it is.
_WHEN_NULL = re.compile(r"(?:; (?:it is )?|(?<=\.) (?:It is |May be )?|^)`?[Nn]ull`? .*?(?:\.(?=\s|$)|$)")


def meaning(description: str) -> str:
    text = _WHEN_NULL.sub("", " ".join(description.split())).strip()
    return text if not text or text.endswith((".", "?")) else f"{text}."


def terms_in(text: str) -> dict[str, str]:
    lowered = text.lower()
    return {term: definition for term, definition in TERMS.items() if term.lower() in lowered}
