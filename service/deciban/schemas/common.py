"""Parts that many requests share."""

from typing import Annotated, Literal, Self

from pydantic import Field, GetPydanticSchema, WithJsonSchema, model_validator
from pydantic_core import PydanticCustomError, core_schema

from deciban.schemas.base import Input

MAX_TRIALS = 10**15
MAX_NAME_LENGTH = 200


_DIGITS = "^[0-9]{1,30}$"
DIGITS_JSON_SCHEMA = {"type": "string", "pattern": _DIGITS}
# Databases write 64-bit integers to JSON as strings.
NUMBER_OR_DIGITS = core_schema.union_schema(
    [
        core_schema.float_schema(strict=True, allow_inf_nan=True),
        core_schema.chain_schema(
            [core_schema.str_schema(strict=True, pattern=_DIGITS), core_schema.float_schema(strict=False)]
        ),
    ],
    mode="left_to_right",
    custom_error_type="not_a_count",
    custom_error_message='Input should be a whole number such as 1200, or its digits alone in quotes: "1200"',
)


def whole_number(least: int, most: int) -> tuple[GetPydanticSchema, WithJsonSchema]:
    """Annotations for an integer that may be written 8, 8.0, 1e6 or "8", but not 8.5 or true."""
    bounded = core_schema.float_schema(allow_inf_nan=False, ge=least, le=most)
    schema = core_schema.chain_schema([NUMBER_OR_DIGITS, bounded, core_schema.int_schema(strict=False)])
    number = {"type": "integer", "minimum": least, "maximum": most}
    return GetPydanticSchema(lambda _type, _handler: schema), WithJsonSchema(
        {"anyOf": [number, DIGITS_JSON_SCHEMA]}
    )


Count = Annotated[int, *whole_number(0, MAX_TRIALS)]
Rate = Annotated[float, Field(ge=0, le=1)]
Fraction = Annotated[float, Field(gt=0, lt=1)]
Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Label = Annotated[str, Field(max_length=MAX_NAME_LENGTH)]
Level = Annotated[Fraction, Field(description="The mass of credible intervals: 0.95 for 95%.")]
Threshold = Annotated[
    Annotated[float, Field(gt=0.5, lt=1)] | None,
    Field(description="The probability that a verdict needs: 0.9 for 90%. Without it there is no verdict."),
]
EvidenceScale = Annotated[
    Literal["lee_wagenmakers", "jeffreys", "kass_raftery", "enfsi"],
    Field(description="The scale that puts the strength of a Bayes factor into words."),
]


def field_error(field: str, message: str) -> PydanticCustomError:
    """An error from a check on several fields, pinned to the one to change."""
    return PydanticCustomError("inconsistent", message, {"field": field})


def check_length(field: str, length: int, most: int) -> None:
    """Refuse a list that is too long for so costly a prior."""
    if length > most:
        raise field_error(
            field, f"With these assumptions, `{field}` may have at most {most:,} entries. Split the request."
        )


def check_order(lower: float, upper: float) -> None:
    if lower >= upper:
        raise field_error("lower", f"`lower` ({lower}) must be below `upper` ({upper}).")


class Counts(Input):
    successes: Count
    """How many trials succeeded: heads, passes, positives."""
    trials: Count
    """How many trials there were in all, up to 10^15."""

    @model_validator(mode="after")
    def _successes_fit(self) -> Self:
        if self.successes > self.trials:
            message = f"`successes` ({self.successes}) cannot exceed `trials` ({self.trials}), which counts them too."
            raise field_error("successes", message)
        return self


class FairInterval(Input):
    """The rates that count as fair, ends included."""

    lower: Rate
    """The lowest fair rate. 0 makes the question one-sided."""
    upper: Rate
    """The highest fair rate. 1 makes the question one-sided."""

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        check_order(self.lower, self.upper)
        return self


DEFAULT_FAIR_INTERVAL = FairInterval(lower=0.4, upper=0.6)
