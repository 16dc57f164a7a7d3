"""Files as people save them give the clean file's counts, or a message that names the cause."""

import gzip
import io
import random
from pathlib import Path

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import deciban
from deciban.problems import ProblemError
from deciban.tables.files import grid
from deciban.tables.sending import to_body

FILES = Path(__file__).with_name("files")
CLEAN = "label,successes,trials\nZoë,3,1200\nBo,5,40\nAl,0,7\n"
ROWS = [("Zoë", 3, 1200), ("Bo", 5, 40), ("Al", 0, 7)]
COLUMNS = dict(zip(("label", "successes", "trials"), map(list, zip(*ROWS, strict=True)), strict=True))


@pytest.fixture
def read(send):
    """The rows that were read, and the codes of the warnings about the table."""

    def read(body, **query):
        answer = send("/pool", body, model="common", **query)
        rows = [(sample["label"], sample["successes"], sample["trials"]) for sample in answer["samples"]]
        return rows, [
            each["code"] for each in answer["warnings"] if "total" in each["code"] or "note" in each["code"]
        ]

    return read


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet(table, **options):
    file = io.BytesIO()
    pq.write_table(pa.table(table), file, **options)
    return file.getvalue()


def arrow(table, compression=None):
    table, file = pa.table(table), io.BytesIO()
    with pa.ipc.new_file(
        file, table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)
    ) as writer:
        writer.write(table)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "first", "warnings"),
    [
        ("export_with_title_and_total.csv", "Spring", ["total_row"]),
        ("pasted_cells.tsv", "Spring", []),
        ("semicolons_windows_1252.csv", "Frühling", []),
    ],
)
def test_the_campaign_tables_hold_the_same_counts(read, name, first, warnings):
    rows, found = read((FILES / name).read_bytes(), successes="clicks", trials="shown", label="campaign")
    assert [row[1:] for row in rows] == [(5165, 412836), (14980, 1250400), (1310, 98020), (2, 50), (0, 0)]
    assert (rows[0][0], found) == (first, warnings)


VARIANTS = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "blank rows": CLEAN.replace("\nBo", "\n\n  \n,,\nBo") + "\n,,\n",
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows": CLEAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ë", "e\u0308"),
    "titles": "Successes\nExported,2027-01-05\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "space before a quote": CLEAN.replace(",1200", ', "1,200"'),
    "header's case": CLEAN.replace("label,successes", " LABEL ,Successes "),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters under the header": CLEAN.replace("\n", ",\n").replace("trials,", "trials"),
    "an index": ",label,successes,trials\n0,Zoë,3,1200\n1,Bo,5,40\n2,Al,0,7\n",
    "Markdown": "|label|successes|trials|\n|---|--:|--:|\n|Zoë|3|1200|\n|Bo|5|40|\n|Al|0|7|\n",
    "psql": " label | successes | trials\n---+---+---\n Zoë |  3 | 1200\n Bo  |  5 |   40\n Al  |  0 |    7\n",
    "mysql": "+---+\n| label | successes | trials |\n+---+\n|Zoë |3 |1200 |\n|Bo |5 |40 |\n|Al |0 |7 |\n+---+\n",
    "R": '"","label","successes","trials"\n"1","Zoë",3,1.2e+03\n"2","Bo",5,40\n"3","Al",0,7\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook(
        Notes=[["Read me"]], Data=[["Title"], [], list(COLUMNS), *ROWS[:2], [], [*ROWS[2], None, "aside"]]
    ),
    "Parquet": parquet(COLUMNS),
    "Arrow file": arrow(COLUMNS, "zstd"),
    "Arrow stream": to_body(COLUMNS),
    "polars": to_body(pl.DataFrame(COLUMNS).with_columns(pl.col("label").cast(pl.Categorical))),
    "polars text": to_body(pl.DataFrame(COLUMNS).cast(pl.String)),
    "decimals": parquet(
        pa.table(COLUMNS).cast(
            pa.schema({"label": pa.string(), "successes": pa.float32(), "trials": pa.decimal128(25, 3)})
        )
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_form_gives_the_clean_rows(read, variant):
    assert read(VARIANTS[variant]) == (ROWS, [])


def test_parts_are_joined_in_order_and_keep_their_row_numbers(read, refusal, monkeypatch):
    monkeypatch.setattr(grid, "CELLS_IN_A_PART", 6)
    assert read(CLEAN + "\n\n\n\nTotal,8,1247\n") == (ROWS, ["total_row"])
    assert refusal("/pool", CLEAN + "\n\n\n\nEd,x,9\n").startswith("Row 9, where 'successes' is 'x'")


@pytest.mark.parametrize(
    "frame", [dict, pa.table, pl.DataFrame, lambda columns: pd.DataFrame(columns).set_index("label")]
)
def test_the_library_takes_any_dataframe(frame):
    answer = deciban.table("pool", frame(COLUMNS), model="common")
    assert [(sample.label, sample.successes, sample.trials) for sample in answer.samples] == ROWS


def test_the_library_takes_an_open_file_and_an_index_with_no_name():
    frame = pd.DataFrame(COLUMNS).set_index("label").rename_axis(None)
    sources = [(io.StringIO(CLEAN), "label"), (io.BytesIO(CLEAN.encode()), "label"), (frame, "index")]
    for source, label in sources:
        answer = deciban.table("pool", source, label=label, model="common")
        assert [(sample.label, sample.successes, sample.trials) for sample in answer.samples] == ROWS


@pytest.mark.parametrize(
    ("label", "encoding"), [("铰焚供拂", "utf-8"), ("Москва", "cp1251"), ("東京", "shift_jis")]
)
def test_other_scripts_keep_their_labels(read, label, encoding):
    stated = None if encoding == "utf-8" else encoding
    assert read(CLEAN.replace("Zoë", label).encode(encoding), encoding=stated)[0][0][0] == label


@pytest.mark.parametrize(
    ("delimiter", "cells", "decimal", "values"),
    [
        (",", ["1,200", "50"], None, [1200, 50]),
        ("\t", ["1,200", "50"], None, [1200, 50]),
        (";", ["1.200", "50"], None, [1200, 50]),
        ("\t", ["1.200", "1.250.400"], None, [1200, 1250400]),
        (";", ["1,200", "1,250,400"], None, [1200, 1250400]),
        (",", ["8.000", "1200.000"], None, [8, 1200]),
        (";", ["1.200,00", "12,0"], None, [1200, 12]),
        (",", ["1.200", "50"], "comma", [1200, 50]),
        (",", ["1.000", "50"], "point", [1, 50]),
        (
            ";",
            ["1\u00a0200", "1'200", "１２", "1.2e3", "+7", "12,34,567"],
            None,
            [1200, 1200, 12, 1200, 7, 1234567],
        ),
    ],
)
def test_numbers_are_read_as_the_table_shows_them(read, delimiter, cells, decimal, values):
    text = f"successes{delimiter}trials\n" + "".join(f'0{delimiter}"{cell}"\n' for cell in cells)
    assert [row[2] for row in read(text, decimal=decimal, keep_totals=True)[0]] == values


@pytest.mark.parametrize(
    ("delimiter", "cells", "cause"),
    [
        (",", ["1.200", "50"], "`decimal`"),
        ("\t", ["1.000", "50"], "`decimal`"),
        (";", ["1,200", "50"], "`decimal`"),
        (";", ["8.000", "10.000"], "`decimal`"),
        (",", ["1.200", "1.250.400", "1,250,400"], "`decimal`"),
        (",", ["1,5", "2,000"], "whole number"),
        (",", ["120 135", "68 63 49"], "several numbers"),
        (",", ["0x10"], "Give a number"),
        (",", ["12%"], "Give a number"),
        (",", ["1e999"], "Give a number"),
        (",", ["-3"], "negative"),
        (",", ["1" + "0" * 400], "10^15"),
    ],
)
def test_a_doubtful_number_is_named(refusal, delimiter, cells, cause):
    text = f"successes{delimiter}trials\n" + "".join(f'0{delimiter}"{cell}"\n' for cell in cells)
    detail = refusal("/pool", text)
    assert cause in detail
    assert detail.startswith(("Row 2, where 'trials' is '", "Row 3, where 'trials' is '"))


@pytest.mark.parametrize(
    ("rows", "labels", "warnings"),
    [
        ("a,1,10 b,2,20 Total,3,30", "a b", ["total_row"]),
        ("a,1,10 b,2,20 ,3,30", "a b", ["total_row"]),
        ("a,1,10 b,2,20 Kopā,3,30", "a b", ["total_row"]),
        ("a,1,10 Total,1,10", "a", ["total_row"]),
        ("Total,3,30 a,1,10 b,2,20", "a b", ["total_row"]),
        ("a,1,10 b,2,20 Subtotal,3,30 c,4,9 d,1,1 West_total,5,10 Total,8,40", "a b c d", ["total_row"]),
        ("Total,8,40 a,1,10 b,2,20 c,5,10 Total,8,40", "a b c", ["total_row"]),
        ("a,1,10 b,2,20 Total,4,35", "a b", ["total_row"]),
        ("a,1,10 b,1,10", "a b", []),
        ("a,0,10 test_sum,0,10 c,0,10", "a test_sum c", []),
        ("All,0,10 All,0,10 All,1,10 All,9,90", "All All All All", []),
        ("a,0,0 b,0,0 c,0,0", "a b c", []),
        ("a,1,10 Total_hip,2,20 c,5,9", "a Total_hip c", []),
        (",3,30 a,1,10 b,2,20", "a b", ["total_row"]),
        ("England,8,39 a,1,10 b,2,20 c,5,9", "a b c", ["total_row"]),
        ("control,10,200 a,4,100 b,6,100", "control a b", ["possible_total_row"]),
        ("a,5,20 b,2,10 c,3,10 d,5,20", "a b c d", []),
        ("a,5,10 b,2,4 c,3,6", "a b c", ["possible_total_row"]),
        ("a,5,10 All,4,9 b,2,20", "a All b", ["possible_total_row"]),
        ("a,5,10 All,4,9 b,2,20 Total,11,39", "a All b", ["total_row"]),
        ("a,1,10 b,2,20 Total,3,", "a b", ["total_row"]),
        ("a,0,10 b,0,10 c,0,20", "a b c", ["possible_total_row"]),
        ("a,1,10 b,2,20 NULL,3,30 c,4,9 NULL,4,9 NULL,7,39", "a b c", ["total_row"]),
        ("a,1,10 b,2,20 Total:shown,3,30 Total:account,9,90 Total:search,1,10", "a b", ["total_row"]),
        ("a,1,10 b,2,20 c,3,30 Total,6,60", "a b c", ["total_row"]),
        ("a,1,10 b,2,20 Total_hip,9,90", "a b Total_hip", ["possible_total_row"]),
        ("a,1,10 b,2,21 Total,3,31 Average,2,16", "a b", ["total_row"]),
        ("Poor,1,10 Good,2,21 Average,4,16", "Poor Good Average", []),
        ("a,1,10 b,2,20 Source:ours", "a b", ["closing_note"]),
    ],
)
def test_totals_are_never_counted_or_dropped_in_silence(read, rows, labels, warnings):
    found, codes = read("label,successes,trials\n" + rows.replace(" ", "\n"))
    assert ([row[0] for row in found], sorted(set(codes))) == (labels.split(), warnings)


@pytest.mark.parametrize(
    ("rows", "row"),
    [
        ("a,5,10 b,2,20 Total,4,9", 4),
        ("a,5,10 Total,4,9 b,2,20", 3),
        ("North,3,30 a,1,10 b,2,20 South,4,9 c,4,9 Total,7,39", 7),
        ("England,7,39 North,3,30 a,1,10 b,2,20 South,4,9 c,4,9", 2),
    ],
)
def test_a_total_that_cannot_be_told_from_data_is_refused(read, refusal, rows, row):
    table = "label,successes,trials\n" + rows.replace(" ", "\n")
    detail = refusal("/pool", table)
    assert detail.startswith(f"Row {row}")
    assert "`keep_totals`" in detail
    assert len(read(table, keep_totals=True)[0]) == len(rows.split())


def test_case_parts_only_codes(read, send):
    table = "g,outcome\nfirst,1\nFirst,0\nfirst.,1\ndQw4,1\ndqw4,0\n"
    assert read(table, by="g")[0] == [("first", 2, 3), ("dQw4", 1, 1), ("dqw4", 0, 1)]
    genotypes = "outcome\nAA\nAa\naa\nAa\n"
    assert [each["count"] for each in send("/multinomial", genotypes)["categories"]] == [1, 2, 1]
    assert send("/posterior", genotypes, success="aa")["successes"] == 1


def test_a_dash_is_an_outcome(send):
    assert send("/posterior", "outcome\n-\n+\n-\n", success="+")["trials"] == 3


def test_a_row_that_only_happens_to_be_the_sum_is_kept(read, send):
    assert len(read("successes,trials\n1,10\n2,20\n3,30\n", keep_totals=True)[0]) == 3
    assert (
        len(send("/sequential", "successes,trials\n1,10\n2,20\n3,30\n", counting="cumulative")["looks"]) == 3
    )
    assert send("/posterior", "successes,trials\n8,10\n7,10\n15,20\n")["rows"] == 3
    peas = send("/multinomial", "label,counts\nAA,25\naa,25\nAa,50\n")
    assert (peas["trials"], peas["warnings"][0]["code"]) == (100, "possible_total_row")


@pytest.mark.parametrize(
    ("body", "query", "cause"),
    [
        ("", {}, "empty"),
        ("successes,trials\n", {}, "no rows"),
        (CLEAN.replace("\n", ""), {}, "--data-binary"),
        ("1,2" * 10**6, {}, "--data-binary"),
        ('{"samples": []}', {}, "This is JSON"),
        ("-" * 26 + "abc\r\nContent-Disposition: form-data\r\n\r\n" + CLEAN, {}, "-F"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), {}, ".xls"),
        (b"PK\x03\x04" + bytes(50), {}, "not an .xlsx"),
        (parquet(COLUMNS)[:-20], {}, "damaged"),
        (gzip.compress(CLEAN.encode())[:-12], {}, "damaged"),
        (b"\x81\x8d\n\x90", {}, "`encoding`"),
        (CLEAN.encode("cp1252"), {"encoding": "utf-8"}, "not all utf-8"),
        (CLEAN, {"encoding": "base64"}, "no text encoding"),
        (CLEAN, {"successes": "deaths"}, "'label', 'successes', 'trials'"),
        (CLEAN, {"sucesses": "k"}, "nearest is `successes`"),
        (CLEAN, {"prior": "{type: 1}"}, "not valid JSON"),
        (CLEAN, {"successes": "trials", "trials": "successes"}, "swapped"),
        (CLEAN, {"trials": "trials", "failures": "trials"}, "not both"),
        ("k,n\n1,2\n", {}, "`successes` and `trials`. The table has 'k', 'n'"),
        ("failures,n\n1,2\n", {"successes": "failures"}, "`trials`"),
        ("successes,trials,Trials \n1,2,3\n", {"trials": "TRIALS"}, "2 columns are named"),
        (CLEAN.replace("1200", "1,200"), {}, "Row 2 has 4 cells"),
        ("successes,trials,note\n1,5,\n3,1,200,\n", {}, "Row 3 has 4 cells"),
        ("successes\ttrials\na\t1\t5\n", {}, "write.table"),
        (CLEAN.replace("5,40", "40"), {}, "Row 3 has 2 cells"),
        (CLEAN.replace("Bo,5,40", "Bo;5;40"), {}, "Row 3 has 1 cell "),
        ('successes,trials,label\n1,5,"a\n2,6,b\n', {}, "quotation mark"),
        (CLEAN.replace("Bo", "B" * 300), {}, "Row 3, where 'label' is 'BBB"),
        (parquet({"successes": [[1]], "trials": [[2]]}), {}, "several values"),
        (workbook(One=[list(COLUMNS), ROWS[0]], Two=[list(COLUMNS), ROWS[1]]), {}, "'One', 'Two'"),
        (workbook(One=[list(COLUMNS), ROWS[0]]), {"sheet": "two"}, "No sheet is named"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_names_its_cause(refusal, body, query, cause):
    assert cause in refusal("/pool", body, **query)


def test_a_sheet_is_chosen_by_name(read):
    assert read(workbook(One=[list(COLUMNS), ROWS[0]], Two=[list(COLUMNS), ROWS[1]]), sheet="two")[0] == [
        ROWS[1]
    ]


def packed_tables():
    same = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), 50_000), ["x" * 100_000])
    counts = {"successes": pa.repeat(1, 50_000), "trials": pa.repeat(2, 50_000)}
    stated = arrow(counts, "zstd").replace(
        (400_000).to_bytes(8, "little") + b"\x28", (2**33).to_bytes(8, "little") + b"\x28"
    )
    return {
        "gzip": lambda: (
            gzip.compress(b"successes,trials,note\n")
            + gzip.compress((b"1,2," + b"x" * 100_000 + b"\n") * 100) * 100
        ),
        "Parquet, one long text": lambda: parquet(counts | {"note": same}, store_schema=False),
        "Parquet, a long text after a null": lambda: parquet(
            counts | {"note": pa.chunked_array([same.take(pa.array([None], pa.int8())), same[1:]])},
            store_schema=False,
        ),
        "Parquet, a long text after a short one": lambda: parquet(
            counts
            | {"note": pa.DictionaryArray.from_arrays(pa.array([0] + [1] * 49_999), ["x", "x" * 100_000])},
            store_schema=False,
        ),
        "Parquet, many rows": lambda: parquet(
            {"successes": pa.nulls(11 * 10**6), "trials": pa.nulls(11 * 10**6)}
        ),
        "Arrow, one long text": lambda: arrow(counts | {"note": same}),
        "Arrow, many rows": lambda: arrow({"successes": pa.nulls(10**8), "trials": pa.nulls(10**8)}),
        "Arrow, compressed": lambda: stated,
        "xlsx": lambda: workbook(
            Data=[["successes", "trials", "note"], *([1, 2, f"{row}" + "x" * 32_000] for row in range(1100))]
        ),
    }


@pytest.mark.parametrize("kind", packed_tables())
def test_a_small_file_that_unpacks_past_the_limits_is_refused(send, kind):
    most_before = pa.default_memory_pool().max_memory()
    body = packed_tables()[kind]()
    assert len(body) < 2 * 2**20
    with pytest.raises(ProblemError) as raised:
        send("/posterior", body, format="csv")
    assert raised.value.problem.status == 413
    assert pa.default_memory_pool().max_memory() <= max(most_before, 2**28)


@pytest.mark.parametrize(
    "variant", ["titles", "xlsx", "Parquet", "Arrow stream", "Arrow file", "gzip", "UTF-16"]
)
def test_a_damaged_file_is_answered_or_refused(send, variant):
    rng, whole, refused = random.Random(0), VARIANTS[variant], 0
    for _ in range(40):
        body = bytearray(whole.encode() if isinstance(whole, str) else whole)
        for _ in range(3):
            body[rng.randrange(len(body))] = rng.choice(b'\0\xff\n",9')
        try:
            assert send("/posterior", bytes(body), format=rng.choice(["json", "csv", "parquet"]))
        except ProblemError:
            refused += 1
    assert refused
