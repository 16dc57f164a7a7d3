"""A table gives the answer that the same counts give as JSON."""

import csv
import io
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from deciban.catalogue import QUESTIONS
from deciban.operations import OPERATIONS
from deciban.tables import describing
from deciban.tables.files import grid
from deciban.tables.sending import to_body

FILES = Path(__file__).with_name("files")
TOSSES = (FILES / "one_row_a_toss.csv").read_bytes()
HEADS = {"outcome": "face", "success": "heads"}
TABLES = [path.removesuffix("/table") for path in OPERATIONS if path.endswith("/table")]


def counts(successes, trials, **more):
    return {"successes": successes, "trials": trials, **more}


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline="")))


def codes(answer):
    return [warning["code"] for warning in answer["warnings"]]


def test_every_question_but_the_plans_has_a_table():
    assert {question.path for question in QUESTIONS.values()} - set(TABLES) == {"/plan", "/compare/plan"}


@pytest.mark.parametrize("path", TABLES)
def test_the_example_is_answered_over_http_and_in_every_table_format(service, send, path):
    table, query = describing.example(OPERATIONS[f"{path}/table"].layouts)
    assert service.post(f"{path}/table", table.encode(), params=query).json()["summary"]
    as_csv = rows_of(send(path, table, format="csv", **query))
    as_parquet = pq.read_table(io.BytesIO(send(path, table, format="parquet", **query)))
    assert as_parquet.equals(pa.ipc.open_file(send(path, table, format="arrow", **query)).read_all())
    assert (list(as_csv[0]), len(as_csv)) == (as_parquet.column_names, as_parquet.num_rows)


LOOKS = {
    "looks": [{"a": counts(1, 10), "b": counts(4, 10)}, {"a": counts(2, 12), "b": counts(7, 11)}],
    "counting": "incremental",
}
ARMS = {"experiment": ["x", "x", "y", "y"], "successes": [1, 3, 120, 135], "trials": [10, 10, 900, 800]}
STUDY = {"outcomes": ["hit", "miss"], "if_true": [90, 10], "if_false": [5, 95]}


@pytest.mark.parametrize(
    ("path", "table", "query", "as_path", "as_request"),
    [
        (
            "/posterior",
            "k,f 8,2 1,0",
            {"successes": "k", "failures": "f", "prior": "jeffreys"},
            "/batch",
            counts([8, 1], [10, 1], prior={"type": "jeffreys"}),
        ),
        (
            "/bias-probability",
            "successes 8 3",
            {"trials": "10", "fair_interval": "0,0.5"},
            "/batch",
            counts([8, 3], 10, fair_interval={"lower": 0, "upper": 0.5}),
        ),
        ("/posterior", "outcome 1.0 TRUE no yes 0", {}, "", counts(3, 5)),
        ("/posterior", "g,outcome x,1 y,0 x,0", {"by": "g"}, "/batch", counts([1, 0], [2, 1])),
        (
            "/posterior",
            "g,h,successes,trials x,p,1,2 x,q,3,9 x,p,5,6",
            {"by": "g,h"},
            "/batch",
            counts([6, 3], [8, 9]),
        ),
        (
            "/pool",
            "sex,admit,freq m,yes,5 m,no,7 f,yes,2 f,no,9",
            {"outcome": "admit", "counts": "freq", "by": "sex", "model": "common"},
            "",
            {"samples": [counts(5, 12, label="m"), counts(2, 11, label="f")], "model": "common"},
        ),
        (
            "/sequential",
            "day,outcome 1,1 1,0 2,1",
            {"by": "day"},
            "",
            {"looks": [counts(1, 2), counts(1, 1)], "counting": "incremental"},
        ),
        (
            "/multinomial",
            "label,n,share x,5,1 y,9,2.5",
            {"counts": "n", "expected": "share"},
            "",
            {"counts": [5, 9], "labels": ["x", "y"], "expected": [1, 2.5]},
        ),
        ("/multinomial", "counts 5 9", {"expected": "1,2"}, "", {"counts": [5, 9], "expected": [1, 2]}),
        (
            "/multinomial",
            "x,y,z 5,9,1 2,2,2",
            {"counts": ["x", "y", "z"], "expected": [1, 2, 1]},
            "/batch",
            {"counts": [[5, 9, 1], [2, 2, 2]], "expected": [1, 2, 1]},
        ),
        (
            "/multinomial",
            "x,y,p,q 5,9,1,1 2,2,1,3",
            {"counts": "x,y", "expected": "p,q"},
            "/batch",
            {"counts": [[5, 9], [2, 2]], "expected": [[1, 1], [1, 3]]},
        ),
        (
            "/experiment",
            "label,successes,trials,weight p,1,10,50% q,3,10,0.5",
            {"control": "q"},
            "",
            {
                "arms": [counts(1, 10, label="p", weight=0.5), counts(3, 10, label="q", weight=0.5)],
                "control": "q",
            },
        ),
        (
            "/experiment",
            "t,successes,trials x,1,10 x,3,10 y,120,900 y,135,800",
            {"experiment": "t"},
            "/batch",
            ARMS,
        ),
        ("/compare", "label,outcome b,1 a,0 a,1", {}, "", {"a": counts(1, 2), "b": counts(1, 1)}),
        ("/compare", "successes,trials 1,9 5,8", {}, "", {"a": counts(1, 9), "b": counts(5, 8)}),
        ("/compare", "label,successes,trials B,1,9 A,5,8", {}, "", {"a": counts(5, 8), "b": counts(1, 9)}),
        (
            "/compare",
            "label,successes,trials x,1,9 y,5,8 z,2,7",
            {"a": "Z", "b": "x"},
            "",
            {"a": counts(2, 7), "b": counts(1, 9)},
        ),
        (
            "/compare/exposure",
            "events,exposure 3,12.500 9,20",
            {},
            "",
            {"a": {"events": 3, "exposure": 12.5}, "b": {"events": 9, "exposure": 20}},
        ),
        (
            "/compare/paired",
            "both,only_a,only_b,neither 4,1,3,2",
            {},
            "",
            {"both": 4, "only_a": 1, "only_b": 3, "neither": 2},
        ),
        (
            "/compare/sequential",
            "a_successes,a_trials,b_successes,b_failures 1,10,4,6 2,12,7,4",
            {"counting": "incremental"},
            "",
            LOOKS,
        ),
        (
            "/compare/sequential",
            "day,arm,successes,trials 1,new,4,10 2,new,7,11 1,old,1,10 2,old,2,12",
            {"look": "day", "label": "arm", "a": "old", "counting": "incremental"},
            "",
            LOOKS,
        ),
        (
            "/prevalence",
            "successes,trials 30,100",
            {"sensitivity": 0.9, "specificity": "95,100"},
            "",
            counts(30, 100, sensitivity=0.9, specificity=counts(95, 100)),
        ),
        (
            "/likelihood-ratio",
            "outcome,if_true,if_false,observed hit,90,5,2 miss,10,95,",
            {},
            "",
            {"tests": [STUDY | {"observed": ["hit", "hit"]}]},
        ),
        (
            "/likelihood-ratio",
            "outcome,if_true,if_false hit,90,5 miss,10,95",
            {"seen": "Miss"},
            "",
            {"tests": [STUDY | {"observed": ["miss"]}]},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_is_its_json_request(send, as_json, path, table, query, as_path, as_request):
    assert send(path, table.replace(" ", "\n"), **query) == as_json(path + as_path, as_request)


def test_an_experiment_may_list_its_arms_in_one_row(send, as_json):
    text = "experiment,successes,trials\nx,1 3,10 10\ny,120 135,900 800\n"
    lists = to_body(
        {"experiment": ["x", "y"], "successes": [[1, 3], [120, 135]], "trials": [[10, 10], [900, 800]]}
    )
    assert send("/experiment", text) == send("/experiment", lists) == as_json("/experiment/batch", ARMS)


def test_one_row_a_toss_is_counted_in_groups_over_any_parts(send, monkeypatch):
    monkeypatch.setattr(grid, "CELLS_IN_A_PART", 6)
    answer = send("/pool", TOSSES, by="test", **HEADS)
    assert [(each["label"], each["successes"], each["trials"]) for each in answer["samples"]] == [
        ("second", 7, 10),
        ("first", 8, 10),
    ]
    assert answer["probability_biased"] == pytest.approx(0.9051, abs=5e-5)


def test_one_row_an_item_is_counted_by_who_succeeded(send):
    answer = send(
        "/compare/paired", (FILES / "one_row_an_item.csv").read_bytes(), a="old model", b="new model"
    )
    assert [answer[cell] for cell in ("both", "only_a", "only_b", "neither")] == [102, 7, 17, 38]


def test_outcomes_are_categories_in_a_stated_order(send):
    answer = send("/multinomial", "outcome\n10\n2\n2.0\nx\nX\n2\n")
    assert {each["label"]: each["count"] for each in answer["categories"]} == {"2": 3, "10": 1, "x": 2}
    assert "'x', '2', '10'" in answer["warnings"][0]["detail"]


@pytest.mark.parametrize(
    ("path", "table", "query", "code"),
    [
        ("/compare", TOSSES, {"by": "test", **HEADS}, "arms_by_order"),
        ("/posterior", "face\nheads\ntails\nheads.\n", HEADS, "several_failures"),
        ("/posterior", "face\ntails\n", HEADS, "no_success"),
        ("/posterior", "g,outcome\nx,1\nX.,0\n", {"by": "g"}, "similar_names"),
        (
            "/prevalence",
            "successes,trials\n1,9\n5,8\n",
            {"sensitivity": 0.9, "specificity": 0.9},
            "rows_summed",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_choice_made_for_the_user_is_a_warning(send, path, table, query, code):
    assert code in codes(send(path, table, **query))


@pytest.mark.parametrize(
    ("path", "table", "query", "cause"),
    [
        ("/pool", TOSSES, {"outcome": "face"}, "say which counts with `success`"),
        ("/pool", TOSSES, {"outcome": "face", "success": "head"}, "It has 'Heads', 'tails'"),
        ("/pool", "g,outcome\nx,1\nx,1\ny,\n", {"by": "g"}, "Row 4, where 'outcome' is empty"),
        ("/pool", "g,outcome\nx,1\n,1\n", {"by": "g"}, "Row 3, where 'g' is empty"),
        (
            "/pool",
            "g,successes,trials\nx,5,2\nx,0,9\n",
            {"by": "g"},
            "Row 2, where 'successes' is '5' and 'trials' is '2'",
        ),
        ("/pool", "successes,trials\n" + "1,2\n" * 10_001, {}, "10,001 rows"),
        ("/posterior", "successes,trials\n5,2\n", {}, "No row can be answered. Row 2"),
        ("/posterior", "successes,trials\n1,2\n4,9\n", {"format": "png"}, "/pool/table"),
        ("/posterior", "successes,trials\n1,2\n", {"success": "x"}, "go with `outcome`"),
        ("/experiment", "successes,trials\n1,2\n4,9\n", {}, "Say which column is `label`"),
        ("/experiment", "experiment,successes,trials\nx,1,2\ny,4,9\n", {"format": "svg"}, "one `experiment`"),
        ("/experiment", "experiment,successes,trials\nx,1 3,10 10 10\n", {}, "one number for every arm"),
        (
            "/experiment",
            "experiment,successes,trials,weight\nx,1,2,half\nx,4,9,1\n",
            {},
            "'weight' is 'half'",
        ),
        ("/multinomial", "outcome,weight\nx,70\ny,81\nx,64\n", {}, "Row 4, where 'weight' is '64'"),
        (
            "/posterior",
            to_body({"successes": [1], "trials": [2], "gap": [pa.MonthDayNano([1, 0, 0])]}),
            {"format": "parquet"},
            "cannot be written",
        ),
        ("/compare", "successes,trials\n1,2\n4,9\n1,7\n", {}, "compares two"),
        ("/sequential", "successes,trials\n5,9\n\n4,12\n", {"counting": "cumulative"}, "Row 4, where"),
        ("/sequential", "outcome\n1\n", {"counting": "cumulative"}, "Leave `counting` out"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(refusal, path, table, query, cause):
    assert cause in refusal(path, table, **query)


def test_a_bad_row_of_a_batch_names_its_cell_and_spares_the_others(send):
    table = "Title\nid,successes,trials\n007,8,10\n008,n/a,10\n"
    (error,) = send("/posterior", table)["errors"]
    assert (error["row"], error["code"]) == (1, "missing")
    assert error["detail"].startswith("Row 4, where 'successes' is 'n/a' and 'trials' is '10'")
    good, bad = rows_of(send("/posterior", table, format="csv"))
    assert (good["id"], good["mean"], good["error"]) == ("007", "0.75", "")
    assert (bad["successes"], bad["mean"], bad["error"]) == ("n/a", "", "missing")


def test_the_users_columns_come_first_with_their_types(send):
    table = pa.table(
        {"mean": [[1], [2]], "day": pa.array([1, 2], pa.date32()), "successes": [8, 0], "trials": [10, 2]}
    )
    file = io.BytesIO()
    pq.write_table(table, file)
    answer = pq.read_table(io.BytesIO(send("/posterior", file.getvalue(), format="parquet")))
    assert answer.select(range(4)).to_pylist() == table.to_pylist()
    assert answer["answer_mean"].to_pylist() == [0.75, 0.25]
    assert json.loads(answer.schema.metadata[b"deciban"])["summary"].startswith("Answered 2 of 2 rows")
    assert rows_of(send("/posterior", file.getvalue(), format="csv"))[0]["mean"] == "[1]"


def test_csv_has_plain_numbers_and_says_what_it_left_out(send):
    table = (FILES / "export_with_title_and_total.csv").read_bytes()
    rows = rows_of(send("/posterior", table, successes="clicks", trials="shown", format="csv"))
    assert [row["Shown"] for row in rows] == ["412836", "1250400", "98020", "50", "0"]
    assert rows[0]["warnings"].startswith("Left out row 9 ('Total')")


def test_no_cell_of_a_csv_is_a_formula(send):
    labels = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "\t=1", "-2.5", "a=b"]
    table = "=name,successes,trials\n" + "".join(
        f'"{label}",1,{9 + 100 * row}\n' for row, label in enumerate(labels)
    )
    rows = rows_of(send("/posterior", table, format="csv"))
    assert [row["'=name"] for row in rows] == ["'=1+1", "'@SUM(A1)", "'+A1", "'-2+3", "'\t=1", "-2.5", "a=b"]


def test_a_picture_and_a_report_come_from_the_same_table(send):
    table = "label,successes,trials\n<b>x</b>,8,10\ny,7,10\nTotal,15,20\n"
    assert b"&lt;b&gt;x" in send("/pool", table, format="svg")
    page = send("/pool", table, format="html")
    assert b"Left out row 4" in page
    assert b"<b>x" not in page
    assert send("/posterior", "successes,trials\n8,10\n", format="png").startswith(b"\x89PNG")
