import contextlib
import io
import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import httpx
import pyarrow.csv
import pyarrow.parquet
import pytest

from deciban.catalogue import QUESTIONS
from deciban.cli import main
from deciban.cli.arguments import example_commands
from deciban.tables import steps
from deciban.tables.files import grid
from deciban.version import VERSION
from tests.harness import DECIBAN, environment


def run(*arguments, command=DECIBAN, **settings):
    options = {"env": environment(**settings), "capture_output": True, "text": True, "timeout": 600}
    return subprocess.run([*command, *arguments], **options)


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "message"),
    [
        (["--version"], {}, 0, f"deciban {VERSION}"),
        (["serve"], {"queue_length": "many"}, 2, "deciban: DECIBAN_QUEUE_LENGTH: "),
        (["serve", "--workers", "0"], {}, 2, "deciban: --workers: "),
    ],
)
def test_quick_commands_do_not_load_the_core(arguments, settings, status, message):
    result = run(*arguments, command=[sys.executable, "-X", "importtime", "-m", "deciban"], **settings)
    assert result.returncode == status
    assert message in result.stdout + result.stderr
    assert "numba" not in result.stderr


def test_openapi_prints_the_document_and_compiles_nothing_twice(service):
    result = run("openapi")
    assert json.loads(result.stdout) == service.document
    assert result.stderr == ""


def test_a_port_in_use_is_named(server_url):
    port = httpx.URL(server_url).port
    result = run("serve", port=port, workers=2)
    assert result.returncode == 2
    assert f"Cannot listen on 127.0.0.1 port {port}" in result.stderr


CAMPAIGNS = str(Path(__file__).with_name("tables") / "files" / "export_with_title_and_total.csv")
COLUMNS = ["--successes", "clicks", "--trials", "shown", "--label", "campaign"]
COIN = ["bias-probability", "--successes", "80", "--trials", "100"]


@pytest.fixture
def command(capfdbinary):
    """`command(*words)` runs `deciban ask` in this process."""

    def command(*words):
        with pytest.raises(SystemExit) as ended:
            main(["ask", *map(str, words)])
        out, err = capfdbinary.readouterr()
        return subprocess.CompletedProcess(words, ended.value.code, out.decode(), err.decode())

    return command


@pytest.mark.parametrize("name", QUESTIONS)
def test_each_question_has_help_whose_example_gives_the_services_answer(command, ask, name):
    question = QUESTIONS[name]
    assert f"deciban ask {name.replace('_', '-')} --" in command(name, "--help").stdout
    words = next(iter(example_commands(question).values()))
    expected = ask(question.path, next(iter(question.single.examples.values()))["value"])
    assert json.loads(command(question.path, *words, "--format", "json").stdout) == expected
    assert command(name, *words).stdout.startswith(expected["summary"])


def test_a_table_is_printed_with_its_summary_and_warnings(command):
    lines = command("posterior", CAMPAIGNS, *COLUMNS).stdout.splitlines()
    assert lines[0].startswith("Answered 5 of 5 rows.")
    assert lines[1].startswith("Warning: Left out row 9 ('Total')")
    assert lines[-1].split()[:4] == ["Paused", "0", "0", "0.5"]


def test_an_estimate_speaks_of_bias_only_when_asked(command):
    assert "biased" not in command("pool", CAMPAIGNS, *COLUMNS).stdout
    assert "biased" in command("pool", CAMPAIGNS, *COLUMNS, "--fair_interval=0,0.01").stdout


@pytest.mark.parametrize(
    ("suffix", "start"),
    [
        ("json", b'{"summary'),
        ("CSV", b'"Campaign"'),
        ("parquet", b"PAR1"),
        ("arrow", b"ARROW1"),
        ("svg", b"<"),
        ("txt", b"The "),
    ],
)
def test_the_output_takes_the_format_of_its_suffix(command, tmp_path, suffix, start):
    result = command("pool", *COLUMNS, CAMPAIGNS, "--model", "common", "--output", tmp_path / f"out.{suffix}")
    assert "1.218%" in result.stdout
    assert [file.read_bytes()[: len(start)] for file in tmp_path.iterdir()] == [start]


def test_a_request_comes_from_standard_input_and_options_change_it(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b' {"successes": [8, 0], "trials": 10}')))
    answer = json.loads(command("posterior", "-", "--prior", "jeffreys", "--format", "json").stdout)
    assert answer["mean"] == pytest.approx([8.5 / 11, 0.5 / 11])


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([*COIN, "--threshold", "0.95", "--require", "biased"], 0, ""),
        ([*COIN, "--threshold", "0.95", "--require", "fair"], 1, "The verdict is biased, not fair"),
        (
            ["bias-probability", CAMPAIGNS, *COLUMNS, "--threshold", ".9", "--require", "biased"],
            1,
            "4 biased, 1 undecided",
        ),
        (["compare", "--a", "10,100", "--b", "30,100", "--threshold", "0.95", "--require", "above"], 0, ""),
        ([*COIN, "--require", "biased"], 2, "--threshold"),
        ([*COIN, "--threshold", "0.95", "--require", "fare"], 2, "biased, fair, undecided"),
        (["posterior", "--require", "fair"], 2, "gives no verdict"),
        ([*COIN, "--treshold", "0.9"], 2, "nearest is --threshold"),
        ([*COIN, "--threshold", "95"], 2, "--threshold: "),
        ([*COIN, "--output", "out.xyz"], 2, ".csv"),
        ([*COIN, "--output", "missing/out.csv"], 2, "no folder missing"),
        (["posterior", "--successes", "8"], 2, "--trials: "),
        (["posterior"], 2, "Give a FILE"),
        (["postrior"], 2, "nearest is posterior"),
        (["pool", "missing.csv"], 2, "missing.csv: No such file"),
        (["pool", CAMPAIGNS], 2, "'Campaign', 'Shown', 'Clicks'"),
        (["plan", CAMPAIGNS], 2, "takes no table"),
    ],
)
def test_the_exit_status_makes_a_gate(command, words, status, message):
    result = command(*words)
    assert result.returncode == status
    assert message in result.stderr


@pytest.fixture
def long_table(tmp_path, monkeypatch):
    """500 rows, of which one is biased and one bad, with limits low enough that they take many parts."""
    monkeypatch.setattr(steps, "MAX_ROWS", 100)
    monkeypatch.setattr(grid, "CELLS_IN_A_PART", 120)
    successes = {400: "900", 450: "?"}
    rows = [f"row {row}\x1b,{successes.get(row, 500)},1000" for row in range(500)]
    path = tmp_path / "long.csv"
    path.write_text("\n".join(["name,successes,trials", *rows, "Total,249900,500000"]))
    return path


@pytest.mark.parametrize(
    ("suffix", "read"), [("csv", pyarrow.csv.read_csv), ("parquet", pyarrow.parquet.read_table)]
)
def test_a_file_past_the_row_limit_is_scored_in_parts(command, long_table, suffix, read):
    output = long_table.with_name(f"out.{suffix}")
    result = command(
        "bias-probability", long_table, "--threshold", "0.9", "--output", output, "--require", "fair"
    )
    assert result.stdout.startswith("Answered 499 of 500 rows.")
    assert "Row 452, where 'successes' is '?'" in result.stdout
    assert "498 fair, 1 biased, 1 not answered" in result.stderr
    table = read(output)
    assert (table.num_rows, table["verdict"][400].as_py(), table["error"][450].as_py()) == (
        500,
        "biased",
        "missing",
    )


def test_the_rare_verdicts_of_a_long_table_are_printed_first(command, long_table):
    printed = command("bias-probability", long_table, "--threshold", "0.9").stdout
    assert next(line for line in printed.splitlines() if line.startswith("row")).startswith("row 400")
    assert "400 more of the rows" in printed
    assert "\x1b" not in printed


def test_a_refusal_halfway_leaves_the_old_output(command, long_table):
    output = long_table.with_name("out.csv")
    output.write_text("old")
    long_table.write_text(long_table.read_text() + "\nx,1,2,3\n")
    assert command("posterior", long_table, "--output", output).returncode == 2
    assert (output.read_text(), len(list(output.parent.iterdir()))) == ("old", 2)


def test_a_terminal_gets_a_progress_bar_and_a_pipe_only_the_rows():
    ours, theirs = pty.openpty()
    words = [*DECIBAN, "ask", "posterior", CAMPAIGNS, *COLUMNS, "--format", "csv"]
    with subprocess.Popen(
        words, env=environment() | {"TERM": "xterm"}, stdout=subprocess.PIPE, stderr=theirs
    ) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError), os.fdopen(ours, "rb", 0) as terminal:
            while more := terminal.read(4096):
                shown += more
        assert len(process.stdout.read().splitlines()) == 6
    assert b"100%" in shown
    assert b"Left out row 9" in shown
