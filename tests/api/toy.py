"""Toy questions whose cost and faults a test chooses. `python -m tests.api.toy serve` serves them."""

import os
import sys
import threading
import time
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, model_validator
from pydantic_core import PydanticCustomError

from deciban.api import server
from deciban.api.settings import read_settings
from deciban.engine import Answering, Plotting
from deciban.errors import RefusalError
from deciban.questions.question import Form, Group, Question
from deciban.schemas.base import Input, Request

CATALOGUE = "tests.api.toy:OPERATIONS"
TOY = (sys.executable, "-m", "tests.api.toy")


class Beta(Input):
    type: Literal["beta"]
    alpha: float = Field(gt=0)
    beta: float = Field(gt=0, description="A shape.")


class Flat(Input):
    type: Literal["uniform", "jeffreys"]


class Component(Input):
    prior: Annotated[Beta | Flat, Field(discriminator="type")]


class Mixture(Input):
    type: Literal["mixture"]
    components: list[Component]


class Work(Request):
    successes: int = 0
    trials: int = 0
    prior: Annotated[Beta | Flat | Mixture, Field(discriminator="type")] | None = None
    estimate: float = 0
    sleep: float = 0
    hold_mebibytes: int = 0
    keep_mebibytes: int = 0
    padding: str = ""
    answer_bytes: int = 0
    fault: Literal["refuse", "crash"] | None = None

    @model_validator(mode="after")
    def _ordered(self):
        if self.successes > self.trials:
            raise PydanticCustomError("too_many", "Give at most as many as trials", {"field": "successes"})
        return self

    def seconds(self):
        return self.estimate


@dataclass
class Done:
    process: int
    thread: str
    prior: Beta | Flat | Mixture | None
    padding: str


KEPT = []


def answer(request):
    KEPT.append(b"x" * (request.keep_mebibytes << 20))
    held = b"x" * (request.hold_mebibytes << 20)
    if request.sleep:
        time.sleep(request.sleep)
    del held
    if request.fault == "refuse":
        raise RefusalError("impossible_data", "Widen the prior.", "/prior")
    if request.fault == "crash":
        raise ZeroDivisionError("an inner secret")
    padding = request.padding + "x" * request.answer_bytes
    return Done(os.getpid(), threading.current_thread().name, request.prior, padding)


class Toy(Question):
    def load(self, _part):
        return sys.modules[__name__]


class Sketching(Plotting):
    def draw(self, *_):
        return b"%d" % os.getpid()


_WORK = Answering(
    Toy(
        folder="work",
        path="/work",
        group=Group.MAIN,
        you_have="",
        you_ask="",
        single=(_FORM := Form(request=Work, answer=Done, summary="Work", description="Work.", examples={})),
        picture_summary="Sketch",
        picture_description="A sketch.",
    ),
    _FORM,
)
OPERATIONS = {each.path: each for each in (_WORK, Sketching(_WORK))}

if __name__ == "__main__":
    server.serve(read_settings(os.environ, {}), CATALOGUE)
