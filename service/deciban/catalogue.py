"""Every question, in the order that the manual and Swagger UI show them. A new one is a folder and a line here."""

import importlib

from deciban.questions.question import Question

_FOLDERS = (
    "posterior",
    "bias_probability",
    "pool",
    "model_comparison",
    "plan",
    "sequential",
    "multinomial",
    "compare",
    "compare_paired",
    "compare_exposure",
    "likelihood_ratio",
    "prevalence",
    "experiment",
    "compare_sequential",
    "compare_plan",
)

QUESTIONS: dict[str, Question] = {
    folder: importlib.import_module(f"deciban.questions.{folder}").QUESTION for folder in _FOLDERS
}
