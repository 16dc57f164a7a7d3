"""The manual's examples run against a live service, and print what the manual says."""

import contextlib
import io
import json
import re
import subprocess

import pytest

from tests.harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DOCUMENTED_URL = "http://127.0.0.1:8000"


def blocks(page, language, shown_as):
    """Each block in a language, with the block of output that follows it, if any."""
    pattern = rf"^```{language}\n(.*?)^```\n(?:\n```{shown_as}\n(.*?)^```)?"
    return re.findall(pattern, page.read_text(), re.DOTALL | re.MULTILINE)


def assert_part_of(shown, answer):
    for key, value in shown.items():
        if isinstance(value, dict):
            assert_part_of(value, answer[key])
        else:
            assert answer[key] == (value if isinstance(value, str) else pytest.approx(value, rel=1e-12))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python", "text")], ids=lambda page: page.name
)
def test_python_examples(page, server_url, tmp_path):
    names = {}
    for code, shown in blocks(page, "python", "text"):
        with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.chdir(tmp_path):
            exec(code.replace(DOCUMENTED_URL, server_url), names)
        assert printed.getvalue() == shown


def test_the_readme_gets_its_answers_a_picture_and_a_report(server_url, tmp_path):
    calls = [(code, shown) for code, shown in blocks(PAGES[0], "sh", "json") if "curl" in code]
    assert len(calls) == 2
    for code, shown in calls:
        answer = subprocess.check_output(code.replace(DOCUMENTED_URL, server_url), shell=True, cwd=tmp_path)
        assert_part_of(json.loads(shown), json.loads(answer))
    assert (tmp_path / "hospitals.png").read_bytes().startswith(b"\x89PNG")
    assert "31 of 215" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


def test_every_warning_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "service" / "deciban").rglob("*.py"))
    codes = set(re.findall(r'Caveat\(\s*"(\w+)"', source))
    assert len(codes) > 10
    assert [code for code in codes if f"`{code}`" not in (ROOT / "docs" / "reference.md").read_text()] == []
