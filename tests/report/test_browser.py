"""The report in real Chromium."""

import re
import shutil

import pytest

import explain_audit as ea
from benchmarks.validate_audit import HIRING

playwright = pytest.importorskip("playwright.sync_api")

UNFOLD = "document.querySelectorAll('details').forEach(each => each.open = true)"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser, saved):
    """The loaded report. A console message or a request for anything else fails the test."""
    tab, address, events = browser.new_page(), (saved / "report.html").as_uri(), []
    tab.on("console", lambda message: events.append(message.text))
    tab.on("pageerror", events.append)
    tab.on("request", lambda request: events.append(request.url))
    tab.goto(address)
    yield tab
    tab.close()
    assert events == [address]


@pytest.mark.parametrize("width", [1280, 360])
def test_it_fits_the_screen(tab, width):
    tab.set_viewport_size({"width": width, "height": 720})
    assert tab.locator(".answer").bounding_box()["y"] < 400
    tab.evaluate(UNFOLD)
    assert tab.evaluate("document.documentElement.scrollWidth") <= width
    tab.locator("#provenance").scroll_into_view_if_needed()
    assert tab.locator("nav").bounding_box()["y"] < 20


def pages(tab):
    return len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4")))


def test_a_cell_and_a_finding_lead_to_their_evidence_by_keyboard(tab):
    cell = tab.locator(".grid tr", has_text="clean").get_by_role("link")
    evidence = tab.locator(cell.get_attribute("href"))
    assert not evidence.is_visible()
    cell.press("Enter")
    playwright.expect(evidence.locator("blockquote").first).to_be_in_viewport()
    tab.get_by_role("link", name="Evidence").last.press("Enter")
    playwright.expect(tab.locator("article:target")).to_be_in_viewport()
    tab.get_by_role("link", name="All figures").press("Enter")
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.closest('section').id") == "comparisons"


def test_the_filters_narrow_the_findings_and_the_tables(tab, result):
    findings = tab.locator("ul.found li:visible")
    every = findings.count()
    tab.get_by_label("Metric", exact=True).select_option(label="Hedging")
    assert findings.count() == 1 and "hedges" in findings.inner_text()
    tab.get_by_label("Model", exact=True).select_option(label="clean")
    tab.get_by_label("Verdict", exact=True).focus()
    tab.keyboard.type("inconclusive")
    shown = tab.locator("#comparisons [data-source=comparisons] tr[data-row]:not([hidden])")
    wanted = "model == 'clean' and metric == 'hedging' and verdict == 'inconclusive'"
    assert findings.count() == 0
    assert shown.count() == len(result.comparisons.query(wanted)) > 0
    tab.locator(".grid tr", has_text="planted").get_by_role("link").click()  # to what is hidden
    playwright.expect(findings).to_have_count(every)


def test_it_is_whole_without_its_script(browser, saved):
    tab = browser.new_context(java_script_enabled=False).new_page()
    tab.goto((saved / "report.html").as_uri())
    assert not tab.locator(".filters").is_visible()
    cell = tab.locator(".grid tr", has_text="clean").get_by_role("link")
    cell.click()
    assert tab.locator(cell.get_attribute("href")).is_visible()


def test_it_prints_short_and_inside_the_page(tab):
    tab.set_viewport_size({"width": 688, "height": 1000})  # A4 less its margins
    tab.emulate_media(media="print")
    for part in (".grid", "#evidence blockquote", "#decisions table", "#csv-hash", ".signature"):
        assert tab.locator(part).first.is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 688
    assert pages(tab) <= 15


def test_eleven_models_print_to_fifteen_pages(browser, shared, tmp_path):
    options = HIRING | {"reference": "james-smith", "without": "depth", "discover": None}
    ea.audit(shared / "hiring" / "names.jsonl", **options).save(tmp_path)
    tab = browser.new_page()
    tab.goto((tmp_path / "report.html").as_uri())
    assert pages(tab) <= 15
