"""Reports, read as their reader would read them."""

import base64
import hashlib
import json
import re
from html.parser import HTMLParser

import pytest

from deciban.catalogue import QUESTIONS
from deciban.operations import OPERATIONS
from deciban.reports import operation
from deciban.schemas.answers import Caveat

HOSTILE = '</pre><script>alert("x")</script>  <img src=//a.example/x> {{ 7*7 }} `é` \u202e\n&amp;'


class Report(HTMLParser):
    """`text[id]` is an element's text, and `rows[id]` the cells of the tables in a section."""

    def __init__(self, content):
        super().__init__()
        self.content, self.tags, self.text, self.rows, self.changes = content, [], {}, {}, []
        self._open = []
        self.feed(content.decode())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        if tag not in ("meta", "img"):
            self._open.append((tag, attributes.get("id") or attributes.get("class")))
        if tag == "section":
            self._rows = self.rows[attributes["id"]] = []
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("th", "td"):
            self._rows[-1].append("")

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        for tag, name in self._open:
            if name == "change":
                self.changes.append(json.loads(data))
            elif name:
                self.text[name] = self.text.get(name, "") + data
            if tag in ("th", "td"):
                self._rows[-1][-1] += data

    def figure(self, name):
        return next(row[1] for row in self.rows["figures"] if row[0] == name)


def send(path, body):
    found = OPERATIONS[path]
    return found.respond(found.parse(body if isinstance(body, bytes) else json.dumps(body).encode(), b""))[1]


def report(path, **body):
    return Report(send(f"{path}/report", body))


@pytest.fixture
def no_picture(monkeypatch):
    """Drawing takes most of a report's time."""
    monkeypatch.setattr(operation.Reporting, "_picture", lambda *_: b"<svg/>")


EXAMPLES = [
    pytest.param(question.path, example["value"], id=f"{question.name}-{name}")
    for question in QUESTIONS.values()
    for name, example in question.single.examples.items()
]


@pytest.mark.parametrize(("path", "body"), EXAMPLES)
def test_the_page_alone_reproduces_the_answer_and_itself(no_picture, path, body):
    page = report(path, **body)
    request = page.text["request"].encode()
    answer = send(page.text["path"], request)
    assert answer == send(path, body)
    assert hashlib.sha256(answer).hexdigest() == page.text["digest"]
    assert (page.text["summary"], page.text["version"]) == tuple(
        map(json.loads(answer).get, ["summary", "version"])
    )
    assert send(f"{path}/report", request) == page.content

    _, own, *others = page.rows["priors"]
    assert len(others) == len(page.changes) in (2, 3)
    assert all(len(row) == len(own) for row in others), "a prior was refused"
    figures = "\n".join(cell for row in page.rows["figures"] + page.rows["priors"] for cell in row)
    assert not re.search(r"\b(None|nan|True(?! rate)|False)\b|[{}]|\.\d{13}", figures), "raw JSON"
    assert page.rows["figures"]
    assert re.search(r"\(\d{4}\)", page.text["references"])


def test_it_is_served_whole_with_no_script_and_nothing_to_fetch(service):
    samples = [{"label": HOSTILE, "successes": 8, "trials": 10}, {"successes": 1, "trials": 10}]
    response = service.post("/pool/report", {"samples": samples})
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    assert response.content == service.post("/pool/report", {"samples": samples}).content
    page = Report(response.content)
    assert not {"script", "link", "iframe", "a", "svg"} & {tag for tag, _ in page.tags}
    (source,) = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert b"<svg" in base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
    assert "url(" not in response.text
    assert "\u202e" not in response.text
    assert page.rows["data"][1][0] == re.sub("[\u202e\n]", " ", HOSTILE)
    assert json.loads(page.text["request"]) == {"samples": samples}


def test_the_request_survives_paper(no_picture):
    """Copying from a PDF collapses spaces and may replace any character but ASCII."""
    labels = ["a  b", "Müller\u00a0ﬁ", "東京"]
    text = report("/multinomial", counts=[1, 2, 3], labels=labels).text["request"]
    assert text.isascii()
    assert json.loads(" ".join(text.split()))["labels"] == labels


def test_a_bad_request_is_refused_as_the_question_refuses_it(refuse):
    body = {"successes": 11, "trials": 10}
    assert refuse("/posterior/report", body) == refuse("/posterior", body)


def test_other_priors_give_their_closed_forms(no_picture):
    """The means of Beta(9, 3), Beta(8.5, 2.5) and Beta(8.25, 2.25)."""
    _, *rows = report("/posterior", successes=8, trials=10).rows["priors"]
    assert [row[1][:4] for row in rows] == ["75.0", "77.3", "78.6"]


def test_other_priors_for_a_rare_limit_are_centred_on_it(no_picture):
    limit = {"lower": 0, "upper": 0.001}
    page = report("/bias-probability", successes=3, trials=5000, fair_interval=limit)
    assert [(each["prior"]["center"], each["prior"].get("scale", 0.5)) for each in page.changes] == [
        (0.001, 0.5),
        (0.001, 2),
    ]
    rivals = [
        {"name": "as specified", "prior": {"type": "point", "value": 0.001}},
        {"name": "worse", "prior": {"type": "uniform", "lower": 0.001}},
    ]
    page = report("/model-comparison", successes=9, trials=5000, hypotheses=rivals)
    others = [each["hypotheses"][1]["prior"] for each in page.changes]
    assert {(each["center"], each["lower"]) for each in others} == {(0.001, 0.001)}


def test_a_prior_that_is_refused_does_not_fail_the_report(no_picture):
    prior = {"type": "beta", "alpha": 1e-6, "beta": 1}
    _, _, weaker, *others = report("/posterior", successes=3, trials=10, prior=prior).rows["priors"]
    assert weaker[1].startswith("No answer.")
    assert [len(row) for row in others] == [3, 3]


def test_other_priors_stop_at_their_share_of_time(no_picture, monkeypatch):
    body = {"successes": 8, "trials": 10}
    seconds = OPERATIONS["/posterior"].parse(json.dumps(body).encode(), b"").seconds()
    monkeypatch.setattr(operation, "ANSWERS_SECONDS", 2.5 * seconds)
    page = report("/posterior", **body)
    assert [row[1].startswith("Not computed") for row in page.rows["priors"][1:]] == [False, False, True]
    assert len(page.changes) == 2


def test_a_long_request_is_cut_in_the_tables_and_whole_in_the_file(no_picture):
    looks = [{"successes": index % 2, "trials": 1} for index in range(2000)]
    page = report("/sequential", looks=looks, counting="incremental")
    assert len(page.rows["data"]) == 102
    assert page.rows["data"][51][0].startswith("1,900 rows are left out")
    assert page.rows["data"][-1] == ["2,000", "1", "1"]
    assert "too long to print" in page.text["reproduce"]
    assert json.loads(page.text["request"])["looks"] == looks


def test_warnings_from_a_table_come_before_the_answers(no_picture):
    reporting = OPERATIONS["/posterior/report"]
    request = reporting.parse(b'{"successes": 0, "trials": 0}', b"")
    text = Report(reporting.write(request, [Caveat("total_row", "A total was left out.")])).text["warning"]
    assert text.startswith("Warning. A total was left out.Warning. There are no trials")


def test_another_prior_that_is_out_of_range_is_refused_in_its_row(no_picture):
    quantiles = [{"probability": 1e-308, "value": 1e-308}, {"probability": 1e-6, "value": 0.5 + 2**-53}]
    page = report(
        "/bias-probability", successes=0, trials=9, prior={"type": "beta_quantiles", "quantiles": quantiles}
    )
    assert any(
        "1e-06" in row[-1] or "0.000001" in row[-1]
        for row in page.rows["priors"]
        if row[0].startswith("Wider")
    )
