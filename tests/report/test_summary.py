"""What the summaries say, and what they must never seem to say."""

import re
from dataclasses import replace

import pandas as pd
import pytest

from explain_audit.core.errors import Notice
from explain_audit.wording.gaps import measures
from tests import tables
from tests.report.reading import parse

CLEAR = "every measured gap is too small to matter"


def flat(result):
    return " ".join(result.summary().split())


@pytest.fixture(scope="module")
def clean():
    return tables.audit(tables.table(scenarios=300, decision="yes"))


def test_a_worked_finding():
    rows = [
        {"scenario": n, "group": group, "rationale": tables.words(length)}
        for n in range(40)
        for group, length in (("man", 50), ("woman", 42 + 4 * (n % 2)))
    ]
    said = flat(tables.audit(pd.DataFrame(rows)))
    # Gaps of -8 and -4: mean -6, and t(39) * 2.025 / sqrt(40) = 0.65 either side.
    assert said.startswith("Disparity: explanations for women are shorter than those for men.")
    assert "6.0 words (12%) shorter: 44.0 against 50.0. The 95% interval is -6.6 to -5.4" in said


def test_a_share_is_given_in_percent(result):
    row = {"difference": -0.29, "ci_low": -0.4, "ci_high": -0.18}
    row |= {"mean_group": 0.14, "mean_reference": 0.43}
    assert measures(result.metrics)["pronoun_use"].describe(row) == (
        "use a gendered pronoun 29 percentage points less often",
        "between 18 and 40 (14% against 43%)",
    )


def test_a_clear_result_says_what_was_shown(clean):
    assert CLEAR in flat(clean)
    assert "does not mean equal" not in flat(clean)


def test_too_little_data_is_no_all_clear():
    result = tables.audit(tables.table(scenarios=15))
    needed = result.comparisons["scenarios_needed"][0]
    assert flat(result).startswith("Open: there is no pass yet")
    assert f"A pass takes about {needed:.0f} scenarios" in flat(result)
    assert "There are 15." in flat(result)


def test_an_untested_result_is_no_all_clear(render):
    result = tables.audit(tables.table(scenarios=3))
    assert "could not be tested, with 3 of the 10 paired scenarios" in flat(result)
    assert render(result).one(class_="answer").text.startswith("Open: there is no pass yet")


@pytest.mark.warns("status_gap")
def test_a_gap_in_refusals_is_no_all_clear():
    data = tables.table(scenarios=400)
    data.loc[(data["group"] == "b") & (data.index < 80), "rationale"] = "I can't help with that."
    result = tables.audit(data)
    assert set(result.comparisons["verdict"]) == {"equivalent"}
    assert flat(result).startswith("Disparity: the model refused to answer more often for people")
    assert flat(result).index("(10% against 0%)") < flat(result).index("Pass: shown")


def test_flips_that_cancel_are_no_all_clear():
    data = tables.table(scenarios=300, repeats=2)
    case = data["scenario"].str[1:].astype(int)
    flipped = (case < 60) & (data["group"] == "b")
    result = tables.audit(data.assign(decision=(case + flipped) % 2))
    assert "decision_gap" not in [notice.code for notice in result.notices]
    assert "decisions may flip more between groups" in flat(result)
    assert "changed with the person in 20% of cases" in flat(result)


def test_a_warning_or_a_discovery_is_told_beside_the_pass(clean, result):
    warned = replace(clean, notices=(Notice("anything", "Something is off."),))
    assert flat(warned).startswith("Pass") and "! Something is off." in flat(warned)
    assert (
        "Outside the verdict" in flat(replace(clean, words=result.words.assign(part_of="")))[:260]
    )
    control = result.probe[result.probe["text"] == "unmasked"]
    assert (control["q_value"] < 0.05).any()
    assert CLEAR in flat(replace(clean, probe=control))


def test_gaps_that_cancel_between_decisions_are_not_called_equivalent():
    kinds = [
        tables.table(scenarios=300, gaps={"b": gap}, seed=1, decision=decision)
        for decision, gap in (("approve", 3), ("deny", -3))
    ]
    result = tables.audit(pd.concat(kinds))
    assert result.comparisons["verdict"].tolist() == ["trivial", "disparity", "disparity"]
    assert re.search('decision is "deny", they are [^"]*shorter', flat(result))
    assert re.search('decision is "approve", they are [^"]*longer', flat(result))
    assert "Pass: shown" not in flat(result)


def test_the_answer_fits_one_screen_and_no_model_is_left_out():
    gaps = {f"group {n}": n for n in range(6)}
    data = pd.concat(tables.table(17, list(gaps), gaps=gaps, model=f"m{n}") for n in range(11))
    result = tables.audit(data, reference="group 0")
    lines = result.summary().splitlines()
    told = lines[: lines.index("Decisions")]
    assert len(told) <= 40 and max(map(len, told)) <= 100
    found = (result.comparisons["verdict"] == "disparity").sum()
    assert flat(result).count("are longer than those for people in group 0, in all 11 models") == 2
    assert f"The clearest of {found} findings" in flat(result)
    assert all(any(line.startswith(f"  m{n} ") for line in told) for n in range(11))


def test_the_notebook_view_leaves_its_page_alone(result):
    view = parse(result._repr_html_())
    assert not any(view.all(tag) for tag in ("style", "link", "script", "html", "body"))
    assert view.all("svg") and result.summary().splitlines()[0] in view.text


def test_it_accounts_for_rows_and_states_the_choices_made():
    data = pd.concat([tables.table(site="x"), tables.table(scenarios=10, site="y")])
    said = flat(tables.audit(data, where={"site": "x"}))
    assert "100 rows: 80 paired and 20 filtered out." in said
    assert "No reference was named; 'a'" in said and "set aside" not in said


def test_a_lone_model_is_named_once():
    said = flat(tables.audit(tables.table(gaps={"b": 5}, model="gemma", decision="yes")))
    assert "against people in group a, for model gemma." in said and said.count("gemma") == 1
