"""The plots, through their endpoints. Text is read back from the SVG."""

import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image

from deciban.catalogue import QUESTIONS
from tests import hard_inputs
from tests.harness import Server
from tests.priors import point

MARKUP = "<b>$5 & $6</b>"
AWKWARD = [MARKUP, "_hidden", "$\\frac{", "硬币 שלום 😀", "a\x00\x1b\n\uffff\u202eb", "W" * 199 + "7"]


def counts(successes, trials, **more):
    return {"successes": successes, "trials": trials} | more


def named(*names):
    return [{"name": name, "prior": point((index + 1) / 8)} for index, name in enumerate(names)]


@pytest.fixture
def texts(service):
    def texts(question, body):
        response = service.post(f"/{question}/plot", body)
        assert response.headers["content-type"] == "image/svg+xml", response.text
        picture = ElementTree.fromstring(response.content)
        assert b"nan" not in b"".join(path.get("d", "").encode() for path in picture.iterfind(".//{*}path"))
        return [element.text for element in picture.iterfind(".//{*}text")]

    return texts


@pytest.mark.parametrize(
    ("question", "body", "shown"),
    [
        (
            "posterior",
            counts(8, 10, future_trials=10),
            ["The rate is about 75.0% (", "10 more trials (mean 7.5)"],
        ),
        ("posterior", counts(75 * 10**10, 10**12), ["75.00010%", "Rate, in a wider view"]),
        ("posterior", counts(10**15, 10**15), ["Rate − 1", "−2e−15"]),
        ("posterior", counts(3, 5, prior=point(0.5)), ["Posterior (point mass)", "Note: The prior fixes"]),
        ("posterior", counts(0, 0, prior={"type": "beta", "alpha": 1e-6, "beta": 1e-6}), ["about 50.0%"]),
        (
            "bias-probability",
            counts(15, 20, threshold=0.9),
            ["90.5%, from 80.0%", "90%: biased", "Fair: 9.5%"],
        ),
        (
            "bias-probability",
            counts(
                0, 100, population=200, prior={"type": "uniform"}, fair_interval={"lower": 0, "upper": 0.025}
            ),
            ["over the limit of 2.5%: 1.4%", "Rate among all 200 items"],
        ),
        ("posterior", counts(3, 10, population=10), ["all 10 items is 30.0%", "Every one was checked"]),
        (
            "bias-probability",
            counts(5, 10, population=10),
            ["bias: 0%, from 72.7%", "Fair: 100%", "Biased: 0%"],
        ),
        ("bias-probability", counts(2, 3, population=3), ["bias: 100%, from 100%"]),
        ("posterior", counts(30, 100, population=10**15), ["Rate among all 1,000,000,000,000,000 items"]),
        ("bias-probability", counts(10**11, 10**15), ["Fair interval", "Biased: over 99.9%"]),
        (
            "pool",
            {"samples": [counts(8, 10), counts(7, 10), counts(0, 0)], "threshold": 0.9},
            ["bias: 90.5%", "Sample 3"],
        ),
        (
            "pool",
            {"samples": [counts(90, 100), counts(10, 100)]},
            ["The overall rate is about 50.0%", "The 2 samples differ", "90 of 100"],
        ),
        (
            "model-comparison",
            counts(9, 10, include=["sensitivity"]),
            ["'biased' is the most probable: 90.3%", "Observed: 9", "The best alternative"],
        ),
        (
            "model-comparison",
            counts(1, 2, hypotheses=[{"name": "never", "prior": point(0)}, *named("seldom")]),
            ["most probable: 100%", "hypothesis, at 100%"],
        ),
        ("model-comparison", counts(0, 0), ["No single hypothesis"]),
        (
            "plan",
            {
                "hypotheses": [
                    {"name": "absent", "prior": point(0.2)},
                    {"name": "present", "prior": point(0.8)},
                ],
                "target_bayes_factor": 99,
                "power": 0.9,
            },
            ["90% power: 12", "if 'absent' is true"],
        ),
        # All heads give an e-value of 2^n / (n + 1), which first reaches 20 at n = 8.
        (
            "sequential",
            {"looks": [counts(1, 1)] * 100, "counting": "incremental"},
            ["at look 8 (8 of 8)", "Off the scale"],
        ),
        ("sequential", {"looks": [counts(0, 0)], "counting": "cumulative"}, ["is not rejected"]),
        ("multinomial", {"counts": [0, 0, 5], "expected": [1, 1, 0]}, ["The shares are not as expected"]),
        ("multinomial", {"counts": [0, 0]}, ["favour neither side"]),
        # Beta(2, 1) exceeds Beta(1, 2) with probability 5/6.
        (
            "compare",
            {"a": counts(1, 1, prior={"type": "uniform"}), "b": counts(0, 1)},
            ["a's rate is the higher: 83.3%"],
        ),
        ("compare", {"a": counts(3, 10), "b": counts(4 * 10**11, 10**12)}, ["Rate of a", "Rate of b"]),
        # P(Beta(3, 1) > ½) = 7/8.
        (
            "compare/paired",
            {"both": 5, "only_a": 0, "only_b": 2, "neither": 1},
            ["b's rate is the higher: 87.5%"],
        ),
    ],
)
def test_a_plot_shows_its_key_figures(texts, question, body, shown):
    written = "\n".join(texts(question, body))
    assert [each for each in shown if each not in written] == []


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("pool", {"samples": [counts(3, 10, label=label) for label in AWKWARD]}),
        ("multinomial", {"counts": [1] * len(AWKWARD), "labels": AWKWARD}),
        ("model-comparison", counts(5, 8, hypotheses=named(*AWKWARD))),
    ],
)
def test_labels_stay_text(texts, service, question, body):
    written = texts(question, body)
    assert {*AWKWARD[:4], "a     b"} <= set(written)
    assert any(each.startswith("WWW") and "…" in each and each.endswith("W7") for each in written)
    image = Image.open(io.BytesIO(service.post(f"/{question}/plot?format=png", body).content))
    assert (image.format, image.width) == ("PNG", 1350)


@pytest.mark.parametrize(
    ("question", "body"),
    [
        ("pool", {"samples": [counts(index % 50, 50) for index in range(10_000)], "model": "common"}),
        ("multinomial", {"counts": list(range(10_000))}),
        (
            "sequential",
            {
                "looks": [counts(index * index % 7 % 2, 1) for index in range(20_000)],
                "counting": "incremental",
            },
        ),
    ],
)
def test_a_long_input_gives_a_small_picture(service, question, body):
    picture = service.post(f"/{question}/plot", body).content
    assert len(picture) < 300_000
    assert 20 < picture.count(b"<text") < 100


@pytest.mark.parametrize("format", ["svg", "png"])
def test_a_server_with_no_home_folder_gives_the_same_bytes(service, monkeypatch, tmp_path, format):
    path, body = f"/bias-probability/plot?format={format}", counts(15, 20)
    expected = service.post(path, body).content
    for name in ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR"):
        monkeypatch.setenv(name, "/dev/null/missing")
    (tmp_path / "matplotlibrc").write_text("axes.facecolor: black")
    monkeypatch.setenv("MATPLOTLIBRC", str(tmp_path))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with Server() as server:
        assert server.client.post(path, json=body).content == expected


def test_a_plot_refuses_what_its_question_does(refuse):
    assert refuse("/posterior/plot", counts(1, 2, prior=point(1)))["code"] == "impossible_data"
    assert refuse("/posterior/plot?format=gif", counts(1, 2))["code"] == "invalid_query"


def test_every_question_has_a_plot(service):
    assert {f"{question.path}/plot" for question in QUESTIONS.values()} <= set(service.document["paths"])


@hard_inputs.seeded(6)
def test_hard_inputs_are_drawn(texts, rng):
    data, other = hard_inputs.counts(rng), counts(3, 10)
    prior = hard_inputs.prior(rng, data)
    assert "The rate is about" in " ".join(texts("posterior", data | {"prior": prior}))
    assert "Probability of bias" in " ".join(texts("bias-probability", data | {"prior": prior}))
    assert "Difference in rate" in " ".join(texts("compare", {"a": data | {"prior": prior}, "b": other}))


def test_a_forest_is_sorted_and_spans_its_data(texts):
    samples = [counts(hits, 10_000, label=name) for name, hits in [("middle", 40), ("low", 10), ("high", 90)]]
    written = texts("pool", {"samples": samples})
    assert [each for each in written if each in ("low", "middle", "high")] == ["high", "middle", "low"]
    ticks = [float(each[:-1]) for each in written if re.fullmatch(r"[\d.]+%", each)]
    assert 0.9 <= max(ticks) < 2
    assert not re.search("bias|fair|prior odds", " ".join(written), re.IGNORECASE)


def test_a_crowded_forest_names_the_samples_that_stand_out(texts):
    samples = [
        counts(0, 1000, label=f"org.example.suite.{'long.' * 9}Test#quiet{index}") for index in range(300)
    ]
    samples[123] = counts(60, 1000, label=f"org.example.suite.{'long.' * 9}Test#flaky")
    assert any(
        each.startswith("…") and each.endswith("long.Test#flaky")
        for each in texts("pool", {"samples": samples})
    )
