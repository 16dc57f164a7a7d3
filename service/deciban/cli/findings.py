"""What the command has to say once it has answered, gathered over the parts of a long file."""

from collections import Counter
from dataclasses import dataclass, field

from deciban.cli.gate import count_verdicts
from deciban.schemas.answers import Answer
from deciban.schemas.batch import BatchAnswer

_MOST_ERRORS = 5


@dataclass
class Findings:
    summary: str = ""
    warnings: dict[str, None] = field(default_factory=dict)
    """Each one once, in order."""
    verdicts: Counter[str] = field(default_factory=Counter)
    rows: int = 0
    bad_rows: int = 0
    errors: list[str] = field(default_factory=list)
    """Those of the first few bad rows."""

    def add(self, answer: Answer) -> None:
        self.verdicts += count_verdicts(answer)
        self.summary, warnings = answer.summary, answer.warnings
        if isinstance(answer, BatchAnswer):
            is_later_part = self.rows > 0
            self.rows, self.bad_rows = self.rows + answer.rows, self.bad_rows + len(answer.errors)
            self.errors += [error.detail for error in answer.errors[: _MOST_ERRORS - len(self.errors)]]
            warnings = [warning for warning in warnings if warning.code != "bad_rows"]
            if is_later_part:
                self.summary = (
                    f"Answered {self.rows - self.bad_rows:,} of {self.rows:,} rows. {answer.assumptions}"
                )
        self.warnings |= dict.fromkeys(warning.detail for warning in warnings)

    def cautions(self) -> list[str]:
        more = self.bad_rows - len(self.errors)
        return [
            *(f"Warning: {detail}" for detail in self.warnings),
            *(f"Not answered: {detail}" for detail in self.errors),
            *([f"Not answered: {more:,} more rows."] if more else []),
        ]
