"""Swagger UI in headless Chromium, used as a newcomer would."""

import io
import json
import os
import shutil
import socket
import threading

import openpyxl
import pytest
import uvicorn
from fastapi import FastAPI
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select

import deciban
from deciban.api.settings import Settings
from deciban.catalogue import QUESTIONS
from tests.harness import eventually

pytestmark = pytest.mark.system

KEY = "a-key-for-this-test"
QUIET = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


LAPTOP, PHONE = (1280, 720), (390, 800)
WARDS = [["ward", "deaths", "operations"], ["Nord", 3, 120], ["Süd", 19, 140], ["West", 5, 90]]


class Page:
    def __init__(self, browser, url, size=LAPTOP):
        self.browser = browser
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size == PHONE}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get("about:blank")
        browser.get_log("performance")
        browser.get(url)
        self.find(".opblock")

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def find(self, selector):
        return eventually(lambda: self.all(selector), 60)[0]

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def open(self, operation):
        """By its link in the front table."""
        self.find(f".info a[href$='/{operation}']").click()
        self.find(".execute")

    def paste(self, text):
        self.find("textarea").send_keys(Keys.CONTROL, "a")
        self.browser.execute_cdp_cmd("Input.insertText", {"text": text})

    def fill(self, **parameters):
        for name, value in parameters.items():
            self.find(f"[data-param-name={name}] input").send_keys(value)
        # Swagger UI reads a parameter only after a pause in the typing.
        self.browser.execute_script("document.activeElement.blur()")

    def execute(self):
        self.find(".execute").click()
        return self.find(".result:not(.stale)")

    def picture(self):
        image = self.find(".result img")
        assert eventually(lambda: image.get_property("naturalWidth")) > 800
        return image

    def save(self, label, path):
        self.browser.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(path.parent)}
        )
        next(each for each in self.all(".result button") if each.text == label).click()
        eventually(lambda: path.exists() and path.stat().st_size, 60)
        return path.read_bytes()

    def is_in_view(self, element):
        script = "const box = arguments[0].getBoundingClientRect(); return box.top >= 0 && box.bottom <= innerHeight"
        return self.browser.execute_script(script, element)

    def requested(self):
        events = (json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance"))
        return [
            each["params"]["request"]["url"]
            for each in events
            if each["method"] == "Network.requestWillBeSent"
        ]


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in QUIET + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(argument)
    options.set_capability("goog:loggingPrefs", {"performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as browser:
        yield browser


@pytest.fixture
def page(browser, server_url):
    page = Page(browser, server_url)
    yield page
    requested = page.requested()
    assert f"{server_url}/openapi.json" in requested
    assert [url for url in requested if not url.startswith((server_url, "data:", "blob:"))] == []


@pytest.fixture
def mounted_url():
    """A host's app, with the service under /stats and a key set."""
    host = FastAPI()
    host.mount("/stats", deciban.create_app(Settings(api_keys=(KEY,), access_log=False)))
    server = uvicorn.Server(uvicorn.Config(host, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/stats"
        server.should_exit = True
        thread.join()


def test_a_newcomer_sees_the_questions_and_no_padlocks(page):
    paths = page.texts(".opblock-summary-path")
    assert paths[:4] == ["/posterior", "/bias-probability", "/pool", "/model-comparison"]
    assert sorted(paths) == sorted(question.path for question in QUESTIONS.values())
    assert page.texts(".info table td code") == paths
    assert not page.all(".authorize, .authorization__btn")

    page.open("compare_paired")
    title = page.find(".opblock.is-open .opblock-summary-path")
    assert title.text == "/compare/paired"
    assert eventually(lambda: page.is_in_view(title))
    assert len(page.browser.window_handles) == 1


def test_an_example_gives_its_answer_in_view_and_no_made_up_one_is_shown(page, tmp_path):
    page.open("bias_probability")
    Select(page.find(".examples-select select")).select_by_value("both_tests")
    page.execute()
    answer = json.loads(page.find(".live-responses-table .highlight-code code").get_attribute("textContent"))
    assert answer["probability_biased"] == pytest.approx(0.9051, abs=5e-5)
    assert answer["verdict"] == "biased"
    assert set(page.texts(".responses-table .tab .active")) == {"Schema"}
    summary = page.find(".result p")
    assert summary.text == answer["summary"]
    assert eventually(lambda: page.is_in_view(summary))
    assert page.picture().rect["y"] > summary.rect["y"]
    assert page.save("Save the picture (PNG)", tmp_path / "deciban-bias-probability.png").startswith(
        b"\x89PNG"
    )


def test_no_old_figure_stays_beside_an_edited_request(page, tmp_path):
    page.open("posterior")
    note = page.find(".request .example")
    assert note.is_displayed()
    page.paste('{"successes": 11, "trials": 10}')
    assert eventually(lambda: not note.is_displayed())
    assert "cannot exceed" in page.execute().text

    page.paste('{"successes": 0, "trials": 0}')
    page.find(".result.stale .changed")
    page.execute()
    assert "There are no trials" in page.find(".result .warning").text

    # What is saved belongs to the result on show, whatever has been typed since.
    page.paste('{"successes": 1, "trials": 2}')
    assert json.loads(page.save("Save the answer (JSON)", tmp_path / "deciban-posterior.json"))["trials"] == 0
    assert b"There are no trials" in page.save("Save the report", tmp_path / "deciban-posterior-report.html")


def test_pasted_cells_get_an_answer_and_a_picture(page, tmp_path):
    page.open("pool_table")
    page.paste("label\tsuccesses\ttrials\n<b>first</b>\t8\t10\nsecond\t7\t10\n")
    page.execute()
    page.picture()
    answer = json.loads(page.save("Save the answer (JSON)", tmp_path / "deciban-pool.json"))
    assert answer["probability_biased"] == pytest.approx(0.9051, abs=5e-5)
    assert page.find(".result .summary").text == answer["summary"].replace("`", "")
    assert not page.all(".result b")

    # Typing must not redraw the picture, nor lose the cursor to the result.
    image = page.picture()
    page.find("button.options").click()
    page.fill(threshold="0.9", level="0.5")
    page.find(".result.stale")
    assert image == page.picture()
    assert page.find("[data-param-name=level] input").get_property("value") == "0.5"


def test_a_batch_shows_its_rows_and_what_it_could_not_answer(page):
    page.open("posterior_table")
    page.paste('label,successes,trials\n"<b>a, ""b""</b>",8,10\nc,x,10\n')
    page.execute()
    page.find(".result .rows")
    assert page.texts(".result .rows th")[:4] == ["label", "successes", "trials", "mean"]
    assert page.texts(".result .rows td")[:4] == ['<b>a, "b"</b>', "8", "10", "0.75"]
    assert page.texts(".result .warning")[-1].startswith("Row 3, where 'successes' is 'x'")


def test_a_chosen_workbook_gets_a_report_under_its_own_name(page, tmp_path):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in WARDS:
        book.active.append(row)
    book.save(content)
    (tmp_path / "wards.xlsx").write_bytes(content.getvalue())

    page.open("pool_table")
    page.paste("")
    page.find("input[type=file]").send_keys(str(tmp_path / "wards.xlsx"))
    assert not page.find("textarea").is_displayed()
    page.fill(successes="deaths", trials="operations", label="ward")
    page.execute()
    page.picture()
    report = page.save("Save the report", tmp_path / "wards-pool-report.html").decode()
    assert "27 of 350" in report
    assert "Süd" in report
    assert "Süd" in page.save("Save the table (CSV)", tmp_path / "wards-pool.csv").decode()


@pytest.mark.parametrize("format", ["svg", "png"])
def test_a_plot_shows_inline(browser, server_url, format):
    page = Page(browser, f"{server_url}/docs#/Plots/bias_probability_plot")
    Select(page.find("[data-param-name=format] select")).select_by_visible_text(format)
    page.execute()
    image = page.picture()
    assert f"content-type: image/{format}" in page.find(".live-responses-table").text
    assert image.rect["x"] + image.rect["width"] <= LAPTOP[0]


def test_a_phone_gives_the_result_its_full_width(browser, server_url):
    page = Page(browser, server_url, PHONE)
    page.open("posterior")
    page.execute()
    assert page.picture().rect["width"] >= 0.97 * PHONE[0]
    assert page.find(".result .summary").rect["width"] >= 0.94 * PHONE[0]
    assert browser.execute_script("return document.documentElement.scrollWidth") == PHONE[0]


def test_mounted_in_a_host_the_key_goes_with_every_request(browser, mounted_url, tmp_path):
    page = Page(browser, f"{mounted_url}/docs/")
    page.find("button.authorize").click()
    page.find(".auth-container input").send_keys(KEY)
    page.find(".auth-btn-wrapper .authorize").click()
    page.find(".btn-done").click()
    page.open("posterior")
    page.execute()
    assert page.find(".live-responses-table tbody .response-col_status").text == "200"
    page.picture()
    assert b"To reproduce" in page.save("Save the report", tmp_path / "deciban-posterior-report.html")
    assert [url for url in page.requested() if not url.startswith((mounted_url, "data:", "blob:"))] == []
