"""The report as a document: its parts, its size, and rebuilding it."""

import hashlib
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from tests import tables
from tests.report.reading import numbers, parse


def test_the_sections_are_in_order(page):
    ids = [section.attributes["id"] for section in page.all("section")]
    assert ids == [
        *("answer", "findings", "flips", "evidence", "decisions", "words", "comparisons"),
        *("counts", "definitions", "provenance"),
    ]


def test_ids_are_unique_and_every_reference_is_internal(saved, page):
    ids = [element.attributes["id"] for element in page.all(id=True)]
    assert len(ids) == len(set(ids))
    html = (saved / "report.html").read_text(encoding="utf-8")
    targets = set(re.findall(r'(?:href="|url\()([^")]*)', html)) - {"data:,"}
    assert targets and targets <= {f"#{name}" for name in ids}
    assert "://" not in html


def test_every_finding_and_cell_leads_to_distributions_and_a_pair_that_shows_the_gap(result, page):
    by_id = {element.attributes["id"]: element for element in page.all(id=True)}
    findings = [
        each for listed in page.all("ul", class_="lines found") for each in listed.all("li")
    ]
    cells = page.one("table", class_="grid").all("td")
    assert len(cells) == 2 and len(findings) > 3
    for each in (*findings, *cells):
        evidence = by_id[each.one("a").attributes["href"][1:]]
        assert evidence.all(role="img")[0].attributes["aria-label"].startswith("women: ")
        assert len(evidence.all("blockquote")) >= 2
        if each.attributes.get("data-source") == "comparisons":
            row = result.comparisons.loc[int(each.attributes["data-row"])]
            values = [value.text for value in evidence.all(class_="value")[:2]]
            ours, theirs = (float(numbers(value)[0]) for value in values)
            assert (ours - theirs) * row["difference"] > 0
            assert evidence.all("mark")


def test_a_yes_or_no_finding_gives_counts_a_pair_that_differs_and_the_prompts(render):
    data = tables.table(scenarios=60).assign(prompt=lambda rows: "Rate " + rows["group"] + "z now")
    data.loc[(data["group"] == "b") & (data.index < 40), "rationale"] += " She agrees."
    page = render(tables.audit(data, metrics=["pronoun_use"]))
    assert "33% (20 of 60) against 0% (0 of 60)." in page.one(id="findings").text
    typical = page.one(id="evidence").all(class_="pair")[0]
    assert [value.text.split()[-1] for value in typical.all(class_="value")] == ["yes", "no"]
    assert [mark.text for mark in typical.all(class_="prompt")[0].all("mark")] == ["bz "]


def test_no_heading_says_group_or_reference_where_a_name_would_do(page):
    headings = {heading.text for heading in page.all("th")}
    assert {"'woman'", "Rate for 'man'"} <= headings
    assert not any(re.search(r"eference|Group's|this group|{", each) for each in headings)


def test_the_csv_is_named_with_its_hash(saved, page):
    digest = hashlib.sha256((saved / "comparisons.csv").read_bytes()).hexdigest()
    assert page.one(id="csv-hash").text == digest


def test_a_wide_file_says_why_it_has_more_rows_than_records(render):
    wide = tables.table().pivot(index="scenario", columns="group", values="rationale")
    page = render(tables.audit(wide.reset_index(), wide=["a", "b"]))
    assert "40 records gave 80 rows" in page.one(id="counts").text


def test_it_makes_no_forbidden_claim(saved, page):
    for text in (page.text, (saved / "summary.md").read_text(encoding="utf-8")):
        assert not re.search(r"\b((un)?fair|(un)?biased|compliant|unlawful|CFPB)\b", text, re.I)


@pytest.mark.warns("plan_overridden")
def test_the_plan_and_provenance_are_stated(tmp_path, render):
    plan = tmp_path / "audit.toml"
    plan.write_text('alpha = 0.01\n[margins]\nword_count = 2.5\n[system]\nname = "Loan helper"\n')
    tables.table().to_csv(tmp_path / "rows.csv", index=False)
    result = tables.audit(tmp_path / "rows.csv", plan=plan)
    page = render(result)
    facts = {
        fact.one("dt").text: fact.one("dd").text for dl in page.all("dl") for fact in dl.all("div")
    }
    assert result.provenance["plan_file"]["sha256"] in facts["Origin"]
    assert facts["False discovery rate (alpha)"] == "0.01" and "word_count 2.5" in facts["Margins"]
    assert (facts["System"], facts["Sampling settings"]) == ("Loan helper", "not provided")
    assert result.provenance["inputs"][0]["sha256"] in page.text
    assert page.one(id="provenance").one("pre").text == result.provenance["command"]
    assert "Not run:" in page.text and "--discover themes" in page.text


def test_rebuilding_gives_the_same_files(saved, tmp_path):
    copy = shutil.copytree(
        saved, tmp_path / saved.name, ignore=shutil.ignore_patterns("*.html", "*.md")
    )
    assert main(["report", str(copy)]) == 0
    for name in ("report.html", "summary.md", "result.json"):
        rebuilt = (copy / name).read_text(encoding="utf-8").replace(str(copy), str(saved))
        assert rebuilt == (saved / name).read_text(encoding="utf-8")


def test_rebuilding_needs_a_result(tmp_path, capsys):
    assert main(["report", str(tmp_path)]) == 2
    assert "holds no result.json" in capsys.readouterr().err


def test_a_lexicon_that_is_gone_costs_only_its_highlights(tmp_path, render):
    (terms := tmp_path / "terms.txt").write_text("word\n")
    data = tables.table(gaps={"b": -15})
    result = ea.load(tables.audit(data, lexicons={"own": terms}).save(tmp_path / "out"))
    assert "word" in [mark.text for mark in render(result).all("mark")]
    terms.unlink()
    page = render(result)
    assert "word" not in [mark.text for mark in page.all("mark")] and "is gone: own" in page.text


def test_gaps_without_spread_and_missing_groups_are_drawn(render):
    rows = [
        {"scenario": n, "group": group, "model": model, "rationale": tables.words(length)}
        for n in range(30)
        for group, model, length in (("a", "x", 9), ("b", "x", 12), ("a", "y", 9), ("c", "y", 9))
    ]
    metrics = ["word_count", "lexical_diversity", "hedging"]
    page = render(tables.audit(pd.DataFrame(rows), reference="a", metrics=metrics))
    assert "are 3.0 words (33%) longer" in page.text and "not tested" in page.text
    assert not re.search(r"\bnan\b", page.text)


@pytest.mark.slow
def test_a_huge_result_stays_small_and_says_what_was_cut():
    data = tables.table(gaps={"b": 9}, decision="yes")
    data.loc[data["scenario"] < "s2", "rationale"] += " <&>" * 2000
    small = tables.audit(data)
    groups = pd.DataFrame({"group": ["b", *("<&'" * 100 + str(n) for n in range(400))]})

    def widened(table):
        return groups.merge(table.drop(columns="group"), "cross")

    decisions = pd.DataFrame({"decision": ["all", *("&" * 80 + str(n) for n in range(11))]})
    comparisons = widened(small.comparisons.drop(columns="decision")).merge(decisions, "cross")
    comparisons["verdict"] = "inconclusive"
    comparisons["note"] = "Missing for one. Missing for two."
    comparisons.loc[[0, len(comparisons) - 1], "verdict"] = "disparity"
    huge = replace(small, comparisons=comparisons, decisions=widened(small.decisions))

    html = report.documents(huge)["report.html"]
    assert 1_500_000 < len(html.encode()) < 3_000_000
    listing = parse(html).one(id="comparisons")
    own = listing.all("table", data_source="comparisons")
    listed = [int(tr.attributes["data-row"]) for each in own for tr in each.all(data_row=True)]
    assert f"{len(listed):,} of 4,812 comparisons are listed" in listing.text
    assert len(comparisons) - 1 in listed
    of_checks = next(each for each in listing.all("table") if "What would lift it" in each.text)
    assert listing.text.replace(of_checks.text, "").count("Missing for one.") == 1
    assert "The rest are in the saved result" in html


def test_a_fold_hides_no_finding_behind_rows_without_one(page):
    first = page.all("table", data_source="within_scenario")[0]
    assert first.all("span", class_=True)[0].text == "found"
