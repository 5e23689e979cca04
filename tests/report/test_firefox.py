"""The report in real Firefox, driven through its own Marionette client."""

import shutil
import socket

import pytest

marionette = pytest.importorskip("marionette_driver.marionette")

LOOK = """
const done = arguments[0], shown = query => [...document.querySelectorAll(query)].filter(
    each => each.checkVisibility()).length;
const menu = document.querySelector("select[name=m]"), seen = {all: shown("ul.found li")};
menu.value = [...menu.options].find(each => each.text == "Hedging").value;
menu.dispatchEvent(new Event("change", {bubbles: true}));
seen.filtered = shown("ul.found li");
document.querySelector(".filters button").click();
document.querySelector(".grid tbody tr:last-child a").click();
setTimeout(() => done({...seen, evidence: shown(":target blockquote"),
    requests: performance.getEntriesByType("resource").length}), 300);
"""


@pytest.mark.slow
def test_the_filters_and_the_links_work(saved, tmp_path):
    binary = shutil.which("firefox-esr") or pytest.skip("firefox-esr is not installed")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    log = str(tmp_path / "gecko.log")
    firefox = marionette.Marionette(bin=binary, port=port, headless=True, gecko_log=log)
    try:
        firefox.start_session()
        firefox.navigate((saved / "report.html").as_uri())
        seen = firefox.execute_async_script(LOOK, sandbox=None)
    finally:
        firefox.quit(in_app=False, clean=True)
    assert seen["all"] > seen["filtered"] == 1
    assert seen["evidence"] >= 2 and seen["requests"] == 0
