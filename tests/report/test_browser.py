"""The report in real Chromium."""

import shutil

import pytest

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
    clipped = """[...document.querySelectorAll('svg text')].filter(text =>
        text.getBoundingClientRect().left < text.closest('svg').getBoundingClientRect().left - 1
    ).map(text => text.textContent)"""
    assert tab.evaluate(clipped) == []


def test_it_works_from_the_keyboard(tab):
    tab.get_by_role("link", name="Every comparison").first.press("Enter")
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    assert tab.locator("#comparisons table").first.is_visible()


def test_it_prints_with_its_folded_tables_inside_the_page(tab):
    assert tab.pdf(format="A4").startswith(b"%PDF")
    tab.set_viewport_size({"width": 703, "height": 1000})  # A4 less its margins
    tab.emulate_media(media="print")
    assert tab.evaluate(
        "[...document.querySelectorAll('#comparisons table')].every(t => t.checkVisibility())"
    )
    tab.evaluate(UNFOLD)
    assert tab.evaluate("document.documentElement.scrollWidth") <= 703
