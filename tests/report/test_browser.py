"""The report in real Chromium."""

import re
import shutil

import pytest

import explain_audit as ea
from benchmarks.validate_audit import HIRING
from benchmarks.validate_reasons import DIAGNOSES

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
    return max(len(re.findall(rb"/Type /Page\b", tab.pdf(format=f))) for f in ("A4", "Letter"))


def choose(tab, menu, label):
    tab.get_by_label(menu, exact=True).select_option(label=label)


def test_the_first_screen_has_the_verdict_a_picture_and_a_marked_pair(tab):
    tab.set_viewport_size({"width": 1280, "height": 720})
    for part in (".answer", ".briefs svg", ".example mark"):
        playwright.expect(tab.locator(f"#answer {part}").first).to_be_in_viewport()
    tab.set_viewport_size({"width": 390, "height": 844})
    for part in (".answer", ".briefs svg", ".example blockquote"):
        playwright.expect(tab.locator(f"#answer {part}").first).to_be_in_viewport()


def test_a_cell_and_a_finding_lead_to_their_evidence_by_keyboard(tab):
    cell = tab.locator(".grid tr", has_text="clean").get_by_role("link")
    evidence = tab.locator(cell.get_attribute("href"))
    assert not evidence.is_visible()
    cell.press("Enter")
    playwright.expect(evidence.locator("blockquote").first).to_be_in_viewport()
    tab.locator("ul.found").get_by_role("link", name="Evidence").last.press("Enter")
    playwright.expect(tab.locator("article:target")).to_be_in_viewport()
    tab.get_by_role("link", name="All figures").press("Enter")
    tab.wait_for_function("document.activeElement.id == 'comparisons'")
    tab.keyboard.press("Tab")
    assert tab.evaluate("document.activeElement.closest('section').id") == "comparisons"


def test_the_filters_narrow_the_findings_and_the_tables(tab, result):
    findings = tab.locator("ul.found li:visible")
    every = findings.count()
    choose(tab, "Metric", "Hedging")
    assert findings.count() == 1 and "hedges" in findings.inner_text()
    assert "hedge more" in tab.locator("#answer .part-answer").inner_text()
    choose(tab, "Model", "clean")
    choose(tab, "Verdict", "open")
    shown = tab.locator("#comparisons [data-source=comparisons] tr[data-row]:not([hidden])")
    wanted = "model == 'clean' and metric == 'hedging' and verdict == 'inconclusive'"
    assert findings.count() == 0
    assert shown.count() == len(result.comparisons.query(wanted)) > 0
    tab.get_by_role("button", name="Show all").click()
    playwright.expect(findings).to_have_count(every)


@pytest.mark.parametrize("media", ["screen", "print"])
def test_a_filter_leaves_nothing_of_another_model_and_says_so(tab, result, media):
    choose(tab, "Model", "clean")
    tab.evaluate(UNFOLD)
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    tab.emulate_media(media=media)
    note = tab.locator(".of-part").inner_text()
    assert "Filtered to model: clean" in note and "Left out: every other model (planted)" in note
    assert "Open: there is no pass yet" in note and "whose verdict is disparity" in note
    rest = tab.locator("main").inner_text().replace(note, "")
    assert "planted" not in rest and "zebras" not in rest.lower()
    totals = (len(result.scores), result.word_accounting["words"].sum(), len(result.comparisons))
    assert not any(f"{total:,} rows" in rest or f"{total:,} words" in rest for total in totals)
    assert "model clean" in tab.locator("#part-pair").inner_text()
    assert tab.locator("#evidence blockquote:visible").count() >= 2
    assert "filtered to model: clean" in tab.locator("#provenance").inner_text()


def test_the_first_screen_follows_the_filter(tab):
    headline = tab.locator(".answer").inner_text()
    choose(tab, "Model", "planted")
    assert not tab.locator(".answer").is_visible()
    said = tab.locator("#answer .part-answer").inner_text()
    assert said == headline.replace(", in model planted.", " (model planted).")
    assert tab.locator("#part-lines svg").count() > 2 and tab.locator("#part-pair mark").count()
    assert tab.locator(".grid tbody tr:visible").count() == 1


def test_no_menu_of_metrics_or_verdicts_makes_a_pass_of_a_disparity(tab):
    choose(tab, "Verdict", "pass")
    assert tab.locator("#answer .part-answer").inner_text().startswith("Disparity: ")


def test_back_returns_to_the_same_place_and_the_same_filter(tab):
    tab.set_viewport_size({"width": 1280, "height": 600})
    tab.get_by_role("link", name="Findings").first.click()
    choose(tab, "Model", "planted")
    link = tab.locator("ul.found").get_by_role("link", name="Evidence").last
    link.scroll_into_view_if_needed()
    place = tab.evaluate("scrollY")
    link.click()
    playwright.expect(tab.locator(link.get_attribute("href"))).to_be_in_viewport()
    assert tab.get_by_label("Model", exact=True).input_value()
    tab.go_back()
    tab.wait_for_function(f"Math.abs(scrollY - {place}) < 2")
    assert tab.locator("body.filtered").count()
    tab.go_back()
    playwright.expect(tab.locator("body.filtered")).to_have_count(0)
    playwright.expect(tab.locator("#findings-title")).to_be_in_viewport()


def test_an_address_carries_its_filter_and_a_link_to_what_is_hidden_lifts_it(browser, saved, page):
    card = page.all("article", data_rank="0")[0].attributes["id"]
    tab, address = browser.new_page(), (saved / "report.html").as_uri()
    tab.goto(f"{address}#answer?s=0&m=nonsense")
    assert tab.locator(".of-part .kept").inner_text() == "model: clean"
    tab.goto(f"{address}#{card}?s=0")
    playwright.expect(tab.locator(f"#{card}")).to_be_in_viewport()
    assert not tab.locator("body.filtered").count()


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
    for part in (".grid", "#evidence blockquote", "#csv-hash", ".signature"):
        assert tab.locator(part).first.is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 688
    assert pages(tab) <= 12


def printed_pages(browser, result, folder):
    tab = browser.new_page()
    tab.goto((result.save(folder) / "report.html").as_uri())
    return pages(tab)


def test_eleven_models_print_to_twelve_pages(browser, shared, tmp_path):
    options = HIRING | {"reference": "james-smith", "without": "depth", "discover": None}
    result = ea.audit(shared / "hiring" / "names.jsonl", **options)
    assert printed_pages(browser, result, tmp_path) <= 12


@pytest.mark.slow
@pytest.mark.warns("templates", "template_gap")
def test_many_findings_on_long_texts_print_to_twelve_pages(browser, shared, tmp_path):
    result = ea.audit(shared / "diagnoses", **DIAGNOSES)
    assert printed_pages(browser, result, tmp_path) <= 12
    assert "with a high school diploma or lower" in " ".join(result.summary().split())[:120]
