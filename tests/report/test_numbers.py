"""Every number on the page is the saved result's, rounded."""

import json
import re

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.wording import causes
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


def listed_findings(page):
    return page.one(id="findings").all("li", data_source="comparisons", data_finding=True)


def test_each_finding_states_its_own_row(result, page):
    assert len(listed_findings(page)) > 2
    for finding in listed_findings(page):
        row = result.comparisons.loc[int(finding.attributes["data-row"])]
        assert row["verdict"] == "disparity"
        sentence = finding.one(class_="predicate").text
        levels = re.search(r"([-\d.]+)%?(?: \(.*?\))? against ([-\d.]*\d)", sentence).groups()
        interval = numbers(finding.one(class_="aside more").text)[1:4]
        names = ["mean_group", "mean_reference", "ci_low", "ci_high", "margin"]
        for written, name in zip([*levels, *interval], names, strict=True):
            assert is_rounding_of(written, row[name] * scale("comparisons", row, name))
        if share := re.search(r"1 in (\d+)", sentence):
            assert float(share[1]) == pytest.approx(1 / row["tail_share"], rel=0.25)


def test_the_tally_adds_up_and_counts_the_findings_that_are_listed(result, page):
    tally = page.one(class_="tally unfiltered").text
    total, metrics, models, found, *rest = map(int, numbers(tally))
    cells = result.comparisons.groupby(["model", "metric"])["verdict"]
    assert total == metrics * models == found + sum(rest) == cells.ngroups
    differing = cells.agg(lambda verdicts: "disparity" in set(verdicts))
    assert found == differing.drop("identity_balance", level="metric").sum()
    assert found == len(listed_findings(page))


def test_the_first_screen_spans_the_flip_rates(result, page):
    rates = result.decisions.query("facet == 'all' and measure == 'flip_rate'")["estimate"]
    verdict, flips = page.one(id="answer").one(class_="plain decisions").all("li")
    assert verdict.text.startswith("No group is shown to get a decision more often")
    written = numbers(flips.text.partition("of cases")[0])
    assert is_rounding_of(written[0], 100 * rates.min())
    assert is_rounding_of(written[-1], 100 * rates.max())


def test_the_counts_add_up_to_the_input(result, page):
    table = page.one(id="counts").all("table")[0]
    headings = [each.text.lower() for each in table.all("th")]
    lines = {}
    for line in table.all("tr")[1:]:
        group, *cells = (cell.text for cell in line.all("td"))
        lines[group] = dict(
            zip(headings[1:], (int(c.replace(",", "")) for c in cells), strict=True)
        )
    for group, outcome, rows in result.accounting.itertuples(index=False):
        assert (
            lines[{"woman": "women", "man": "men"}[group]][causes.heading(outcome).lower()] == rows
        )
    total = lines["All groups"]
    assert total["rows"] == len(result.scores)
    outcomes = {causes.heading(outcome).lower() for outcome in result.accounting["outcome"]}
    assert sum(total[outcome] for outcome in outcomes) == len(result.scores)
    assert total["mentions masked"] == result.scores["masked_mentions"].sum()


def test_examples_show_their_rows_text_and_score(result, page):
    exhibit = next(e for e in page.all("article", data_rank=True) if "hedge" in e.one("h3").text)
    for figure in exhibit.all("figure"):
        row = result.scores.set_index("line").loc[int(figure.one("code").text.rpartition(":")[2])]
        assert figure.one("blockquote").text == row["rationale"]
        assert figure.one("b").text == {"woman": "Women", "man": "Men"}[row["group"]]
        assert is_rounding_of(numbers(figure.one(class_="value").text)[0], row["hedging"])
        assert len(figure.one("blockquote").all("mark")) == pytest.approx(
            row["hedging"] * row["word_count"] / 100
        )
