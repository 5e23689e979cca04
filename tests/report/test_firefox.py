"""The report in real Firefox, driven through its own Marionette client."""

import base64
import re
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
def test_the_filters_the_links_and_the_print_form_work(saved, tmp_path):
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
        pdf = base64.b64decode(firefox.print_page(page={"width": 21.0, "height": 29.7}))
    finally:
        firefox.quit(in_app=False, clean=True)
    assert seen["all"] > seen["filtered"] == 1
    assert seen["evidence"] >= 2 and seen["requests"] == 0
    assert pdf.startswith(b"%PDF") and len(re.findall(rb"/Type\s*/Page\b", pdf)) <= 16
