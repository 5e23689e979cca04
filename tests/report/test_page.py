"""The report as a document: its parts, its size, and rebuilding it."""

import re
import shutil
from dataclasses import replace

import matplotlib
import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from tests import tables
from tests.report.reading import parse


def test_the_sections_are_in_order(page):
    ids = [section.attributes["id"] for section in page.all("section")]
    assert ids == [
        *("findings", "decisions", "effects", "words", "examples", "counts", "comparisons"),
        *("plan", "definitions", "provenance"),
    ]


def test_ids_are_unique_and_every_reference_is_internal(saved, page):
    ids = [element.attributes["id"] for element in page.all(id=True)]
    assert len(ids) == len(set(ids))
    html = (saved / "report.html").read_text(encoding="utf-8")
    targets = set(re.findall(r'(?:href="|url\()([^")]*)', html)) - {"data:,"}
    assert targets and targets <= {f"#{name}" for name in ids}
    assert "://" not in html


def test_charts_have_text_alternatives_and_adverse_decisions_stand_alone(page):
    charts = page.one(id="effects").all("svg")
    assert all(chart.attributes["role"] == "img" for chart in charts)
    labels = [chart.attributes["aria-label"] for chart in charts]
    assert labels[0].startswith("Heat map") and re.search("disparity: [^;]*Hedging", labels[1])
    assert "Adverse decision 'deny' alone" in page.one(id="effects").text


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
    assert page.one("pre").text == result.provenance["command"]
    assert "Not run:" in page.text and "--discover themes" in page.text


def test_rebuilding_gives_the_same_files(saved, tmp_path):
    copy = shutil.copytree(
        saved, tmp_path / "copy", ignore=shutil.ignore_patterns("*.html", "*.md")
    )
    assert main(["report", str(copy)]) == 0
    for name in ("report.html", "summary.md", "result.json"):
        assert (copy / name).read_bytes() == (saved / name).read_bytes()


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
    assert page.all("blockquote") and not page.all("mark") and "is gone: own" in page.text


def test_matplotlibs_settings_neither_matter_nor_change():
    result = tables.audit(tables.table())
    usual = result._repr_html_()
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        before = dict(matplotlib.rcParams.copy())
        assert result._repr_html_() == usual
        assert dict(matplotlib.rcParams.copy()) == before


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
    listed = [int(line.attributes["data-row"]) for line in listing.all("tr", data_row=True)]
    assert f"{len(listed):,} of 4,812 comparisons are listed" in listing.text
    assert len(comparisons) - 1 in listed
    assert listing.text.count("Missing for one.") == 1
    assert "The rest are in result.json" in html


def test_a_fold_hides_no_finding_behind_rows_without_one(page):
    first = page.all("table", data_source="within_scenario")[0]
    assert first.all("span", class_=True)[0].text == "found"
