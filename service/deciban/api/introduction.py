"""The text at the top of Swagger UI, and its groups of operations in order."""

from urllib.parse import quote

from deciban.catalogue import QUESTIONS
from deciban.operations import OPERATIONS
from deciban.questions.question import Group, Question


def _link(text: str, path: str) -> str:
    operation = OPERATIONS[path]
    return f"[{text}](#/{quote(operation.group)}/{operation.name})"


def _row(question: Question) -> str:
    table = f"{question.path}/table"
    with_file = _link("Use a file", table) if table in OPERATIONS else ""
    return f"| {_link(question.you_ask, question.path)} | {question.you_have} | `{question.path}` | {with_file} |"


_IN_ORDER = sorted(QUESTIONS.values(), key=lambda question: list(Group).index(question.group))
_ROWS = "\n".join(map(_row, _IN_ORDER))

INTRODUCTION = f"""\
Send counts, such as 15 heads in 20 tosses, and get what they show: in words, as a picture and as a report.

**Pick your question,** edit its example and press **Execute**. If your counts are in a spreadsheet, pick \
**Use a file**, then choose the file or paste its cells.

| You ask | You have | Path | Spreadsheet |
|---|---|---|---|
{_ROWS}

A probability depends on what was assumed before the data. The Bayes factor in `evidence` says how far the data \
moved those odds. Programs can read all of this in the [OpenAPI document](openapi.json).
"""

_ABOUT = {
    Group.MAIN: "Start here.",
    Group.FOLLOW_UP: "Planning, stopping, splits and comparisons.",
    Group.UNRELIABLE_TESTS: "Tests and judges that sometimes err.",
    Group.EXPERIMENTS: "A/B tests: plan one, watch it, and pick the best arm.",
    Group.TABLES: "The same questions, asked of a file or of pasted cells.",
    Group.BATCHES: "For programs: up to 1,000,000 rows a call. A bad row does not fail the others.",
    Group.PLOTS: "For programs: a question's own request, answered as SVG or PNG.",
    Group.REPORTS: "For programs: a question's own request, answered as a page to keep or print.",
}
TAGS = [
    *({"name": group.value, "description": _ABOUT[group]} for group in Group),
    {"name": "Operations", "description": "Health probes and metrics."},
]
