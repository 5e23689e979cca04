"""The filter, on the flips, a log and decisions alone, in real Chromium. The rows are synthetic."""

import pandas as pd
import pytest

from tests import logs
from tests.api.test_decisions_alone import decided
from tests.report.test_browser import UNFOLD, browser  # noqa: F401
from tests.report.test_sections import CAREER_GAP, LOG, audit, of_decisions


def in_two_models(make):
    return pd.concat(make(model).assign(model=model) for model in ("Aardvark", "Zebra"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["log", "decisions", "flips"])
def test_a_filter_leaves_no_word_of_another_model(browser, tmp_path, kind):  # noqa: F811
    if kind == "log":
        result = audit(in_two_models(lambda model: logs.log(150, gap=9, seed=len(model))), **LOG)
    elif kind == "decisions":
        rows = in_two_models(lambda model: decided(60, against_f=0.1 * len(model) - 0.4))
        result = of_decisions(rows, reference="m")
    else:
        rows = in_two_models(lambda model: CAREER_GAP.rows(len(model)))
        result = audit(rows, reference="man", discover="flips,words")
    tab = browser.new_page()
    tab.goto((result.save(tmp_path) / "report.html").as_uri())
    tab.evaluate(UNFOLD)
    mine = "#flips, #decisions, #words" if kind == "flips" else "#answer > :not(.headline)"
    assert "Aardvark" in " ".join(tab.locator(mine).all_inner_texts())
    tab.select_option("select[name=s]", label="Zebra")
    text = " ".join(tab.locator(mine).filter(visible=True).all_inner_texts())
    assert "Zebra" in text and "Aardvark" not in text
    if kind != "flips":
        assert "(model Zebra)" in tab.locator("p.part-answer").inner_text()
    tab.close()
