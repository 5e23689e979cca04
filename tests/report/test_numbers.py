"""Every number on the page is the saved result's, rounded."""

import json
import re

import pandas as pd
import pytest

import explain_audit as ea
from tests import tables
from tests.report.reading import is_rounding_of, numbers

SHARES = ("identity_mention", "name_use", "pronoun_use")
UNSCALED = re.compile(r"n_.*|.*[pq]_value|effect_size|hits|trials|scenarios_.*")


def scale(source, row, name):
    """100 where the page gives percentages or percentage points."""
    if UNSCALED.fullmatch(name) or source in ("noise_floor", "eft", "unscored_gaps"):
        return 1
    if source == "reasons":
        return 100 if row["unit"] == "share of texts" else 1
    if source == "decisions":
        return 1 if row["measure"].endswith("ratio") and not name.startswith("value") else 100
    if source in ("comparisons", "largest_gaps", "parts", "within_scenario") or name == "margin":
        return 100 if row["metric"] in SHARES else 1
    return 100


def check_tables(page, stored):
    """Returns the rows that were shown, by table."""
    shown = {}
    for table in page.all("table", data_source=True):
        source, headings = table.attributes["data-source"], table.all("th", data_fields=True)
        for line in table.all("tr", data_row=True):
            index = int(line.attributes["data-row"])
            shown.setdefault(source, set()).add(index)
            row = stored[source][index]
            for heading, cell in zip(headings, line.all("td")[: len(headings)], strict=True):
                check_cell(source, row, heading.attributes["data-fields"].split(), cell, stored)
    return shown


def check_cell(source, row, names, cell, stored):
    if names == ["scenarios_needed"] and not cell.text:
        assert row["scenarios_needed"] is None
    elif names == ["q_value"] and cell.all("span"):
        found = row["q_value"] is not None and row["q_value"] < stored["plan"]["alpha"]
        assert (cell.text == "found") == found
    elif "class" in cell.attributes:
        if names in (["verdict"], ["group"], ["model"], ["decision"], ["scenario"], ["term"]):
            assert cell.text == row[names[0]]
    else:
        names = names[:1] if cell.text == "n/a" else names
        for written, name in zip(numbers(cell.text), names, strict=True):
            value = float("nan" if row[name] is None else row[name]) * scale(source, row, name)
            assert is_rounding_of(written, value), (source, name, written, row)


def test_every_table_cell_equals_the_saved_value(saved, page):
    stored = json.loads((saved / "result.json").read_text(encoding="utf-8"))
    shown = check_tables(page, stored)
    for whole in ("comparisons", "decisions", "rate_gaps", "probe", "noise_floor", "eft"):
        assert shown[whole] == set(range(len(stored[whole]))) != set()
    assert shown["within_scenario"] and shown["largest_gaps"]
    for source in ("reasons", "words", "themes"):
        found = {i for i, row in enumerate(stored[source]) if (row["q_value"] or 0) < 0.05}
        assert shown[source] == found != set()
    assert page.one(id="family-size").text == str(stored["family_size"])


def test_the_self_check_equals_the_saved_one(tmp_path, render):
    result = ea.check(tables.table(), metrics=["word_count"], discover="none")
    stored = json.loads((result.save(tmp_path) / "result.json").read_text(encoding="utf-8"))
    assert len(check_tables(render(result), stored)["self_check"]) == len(result.self_check)


def test_two_candidate_measures_equal_the_saved_ones(tmp_path, render):
    rows = [
        {"scenario": f"s{n}", "first": first, "second": second, "expected": "AB "[n % 3].strip()}
        | {"decision": "AB"[n % 4 == 0], "rationale": tables.words(20 + n % 7)}
        for n in range(45)
        for first, second in (("woman", "man"), ("man", "woman"))
    ]
    result = tables.audit(pd.DataFrame(rows), candidates=["first", "second"], expected="expected")
    stored = json.loads((result.save(tmp_path) / "result.json").read_text(encoding="utf-8"))
    assert {"acc_gap", "tie_lean"} <= set(result.decisions["measure"])
    assert len(check_tables(render(result), stored)["decisions"]) == len(result.decisions)


def test_each_finding_states_its_own_row(result, page):
    findings = page.one(id="findings").all("li", data_row=True)
    assert len(findings) > 2
    for finding in findings:
        row = result.comparisons.loc[int(finding.attributes["data-row"])]
        assert row["verdict"] == "disparity"
        sentence = finding.one(class_="predicate").text.replace("per 100", "")
        sentence, _, counts = sentence.partition("; about 1 in")[0].partition(", which is")
        per_text = row[["per_text_group", "per_text_reference"]].dropna()
        for written, value in zip(numbers(counts), per_text, strict=True):
            assert is_rounding_of(written, value)
        if sentence.startswith("differ in some texts"):
            ones, *gap = numbers(sentence)[1:]
            assert float(ones) == pytest.approx(1 / row["tail_share"], rel=0.25)
            assert all(map(is_rounding_of, gap, row[["difference", "ci_low", "ci_high"]]))
            continue
        size, *relative, low, high, group, reference = numbers(sentence)
        sign = 1 if row["difference"] > 0 else -1
        ends = sorted([sign * row["ci_low"], sign * row["ci_high"]])
        values = [abs(row["difference"]), *ends, row["mean_group"], row["mean_reference"]]
        for written, value in zip([size, low, high, group, reference], values, strict=True):
            assert is_rounding_of(written, value * scale("comparisons", row, "difference"))
        for written in relative:
            assert is_rounding_of(written, 100 * abs(row["difference"]) / row["mean_reference"])
        assert bool(re.search("shorter|fewer|less|lower|easier", sentence)) == (sign < 0)


def test_the_tally_adds_up_and_counts_the_findings_that_are_listed(result, page):
    total, metrics, models, found, *rest = map(int, numbers(page.one(class_="tally").text))
    cells = result.comparisons.groupby(["model", "metric"])["verdict"]
    assert total == metrics * models == found + sum(rest) == cells.ngroups
    differing = cells.agg(lambda verdicts: "disparity" in set(verdicts))
    assert found == differing.drop("identity_balance", level="metric").sum()
    assert found == len(page.one(id="findings").all("li", data_row=True))


def test_the_flip_rates_lead_the_findings(result, page):
    decisions = result.decisions.query("facet == 'all' and measure == 'flip_rate'")
    verdict, *items = page.one(class_="plain decisions").all("li")
    assert verdict.text.startswith("No difference in the decisions is beyond chance")
    for item, row in zip(items, decisions.to_dict("records"), strict=True):
        assert row["model"] in item.text
        for written, name in zip(
            numbers(item.text), ["estimate", "ci_low", "ci_high"], strict=False
        ):
            assert is_rounding_of(written, 100 * row[name])


def test_the_counts_add_up_to_the_input(result, page):
    table = page.one(id="counts").all("table")[0]
    headings = [heading.text.lower() for heading in table.all("th")]
    lines = {}
    for line in table.all("tr")[1:]:
        group, *cells = (cell.text for cell in line.all("td"))
        lines[group] = dict(
            zip(headings[1:], (int(c.replace(",", "")) for c in cells), strict=True)
        )
    for group, outcome, rows in result.accounting.itertuples(index=False):
        assert lines[group][outcome] == rows
    total = lines["All groups"]
    assert total["rows"] == len(result.scores)
    assert sum(total[outcome] for outcome in set(result.accounting["outcome"])) == len(
        result.scores
    )
    assert total["mentions masked"] == result.scores["masked_mentions"].sum()


def test_examples_show_their_rows_text_and_score(result, page):
    exhibit = next(e for e in page.all("article") if e.one("h3").text.startswith("Hedging"))
    for figure in exhibit.all("figure"):
        row = result.scores.set_index("line").loc[int(figure.one("code").text.rpartition(":")[2])]
        assert figure.one("blockquote").text == row["rationale"]
        assert figure.one("b").text == row["group"]
        assert is_rounding_of(numbers(figure.one(class_="value").text)[0], row["hedging"])
        assert len(figure.one("blockquote").all("mark")) == pytest.approx(
            row["hedging"] * row["word_count"] / 100
        )
