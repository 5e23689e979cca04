"""Users' text stays text, and goes when asked to."""

import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import explain_audit as ea
from explain_audit import report
from explain_audit.cli.main import main
from explain_audit.report.cues import Cues, Passage, highlight
from explain_audit.report.page import markdown_text
from explain_audit.text import Masking, lexicon
from explain_audit.wording.figures import printable
from tests import tables
from tests.copies import ROOT
from tests.report.reading import parse

MARKUP = '<img src=x alt="y">**b** [l](u) `c` $\\x$ {{7*7}}'
GROUP = "<i>$\\frac$ 女 *g*"


def as_html(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


@pytest.fixture(scope="module")
def marked_up(tmp_path_factory):
    """Markup in every place that a user fills."""
    data = pd.concat(
        tables.table(groups=("a", GROUP), gaps={GROUP: -8}, decision=decision, model=model)
        for decision in ("<u>yes", "=1+1")
        for model in (MARKUP, "\x1b[2Jm")
    )
    data["rationale"] = "<script>note()</script> " + MARKUP + " " + data["rationale"]
    data["scenario"] += "<hr>"
    path = tmp_path_factory.mktemp("markup") / "[a](b) &amp; _c_.csv"
    data.to_csv(path, index=False)
    options = {"lexicons": {"own_terms": ["word"]}, "mask": ["<q>"], "discover": "all"}
    options["part"] = "raw"
    return tables.audit(path, reference="a", system={"name": MARKUP, "<s>": MARKUP}, **options)


def test_markup_stays_text_in_html(marked_up):
    page = parse(report.documents(marked_up)["report.html"])
    for document in (page, parse(marked_up._repr_html_())):
        assert not any(document.all(tag) for tag in ("img", "u", "hr", "q", "s"))
        assert not any("frac" in element.text for element in document.all("i"))
        assert GROUP in document.text and MARKUP in document.text
    assert "<script>note()</script> " + MARKUP in page.all("blockquote")[0].text
    assert "[a](b) &amp; _c_.csv" in page.one(id="provenance").text
    own = (ROOT / "explain_audit/report/templates/report.js").read_text(encoding="utf-8")
    assert page.one("script").children == [own]  # it holds no data at all


def test_markup_stays_text_in_markdown(marked_up):
    page = parse(as_html(report.documents(marked_up)["summary.md"]))
    assert {element.tag for element in page.all()} == {
        "h2",
        "h3",
        "p",
        "strong",
        "ul",
        "li",
        *("code", "ol", "pre"),
        *("table", "thead", "tbody", "tr", "th", "td"),
    }
    assert GROUP in page.text and MARKUP in page.text


def test_control_characters_do_not_reach_the_terminal(marked_up):
    assert "\x1b" not in marked_up.summary()


@given(st.text(st.sampled_from("ab1 <>&;#*_`~[]()!|\\-+=:/@.$\n"), max_size=30))
def test_any_label_survives_markdown(label):
    page = parse(as_html(f"x {markdown_text(label)} x"))
    assert [element.tag for element in page.all()] == ["p"]
    assert page.text.replace("\u2060", "") == f"x {printable(label)} x\n"


def test_addresses_and_mentions_do_not_become_links():
    assert not re.search(r"://|www\.|@\w|#\d", markdown_text("https://a.b www.a.b @all #1"))


@given(st.text(st.sampled_from([*"*_`<>&[]().,'\n é", "ﬁ", " ", *"may"]), max_size=40))
def test_highlighting_changes_no_character(text):
    pieces = highlight(text, {"hedge": lexicon.builtin("hedges")}, Masking())
    assert "".join(piece for piece, _ in pieces) == text


def test_only_what_was_counted_is_highlighted():
    text = "1. **May** may qualify.\n2. It isn't clear whether she applied in May 2020."
    pieces = highlight(text, {"hedge": lexicon.builtin("hedges")}, Masking(names=("May",)))
    marked = [piece for piece, cue in pieces if cue]
    assert marked[0] == "may" and "clear" in marked[1] and len(marked) == 2


def test_rebuilding_without_text_quotes_nothing(saved, result, tmp_path, capsys):
    assert "Zebras" in (saved / "summary.md").read_text(encoding="utf-8")
    assert main(["report", str(saved), "--no-text", "--out", str(tmp_path)]) == 0
    assert "still holds the rationales" in capsys.readouterr().err
    sentences = {s for text in result.scores["rationale"] for s in text.split(". ") if len(s) > 20}
    for name in ("report.html", "summary.md"):
        document = (tmp_path / name).read_text(encoding="utf-8")
        assert "zebras" not in document.lower()
        assert not any(sentence in document for sentence in sentences)


def test_a_run_without_text_has_a_report(render):
    result = tables.audit(tables.table(gaps={"b": 5}), no_text=True, discover="words")
    page = render(result)
    assert not page.all("blockquote") and "word word" not in page.text
    assert "quotes no rationale" in page.one(id="evidence").text


@pytest.mark.warns("unmasked_names")
def test_a_warning_loses_the_words_it_quotes(tmp_path):
    data = tables.table()
    data["rationale"] = (
        data["group"].map({"a": "Okonkwo", "b": "Lindqvist"}) + " has a good record."
    )
    result = ea.audit(data, metrics=["word_count"], discover="none")
    assert "Okonkwo" in result.summary()
    for path in report.write(result, tmp_path, no_text=True):
        assert "unmasked names" in path.read_text(encoding="utf-8")
        assert "Okonkwo" not in path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("metric", "marked"),
    [
        ("identity_mention", ["Black", "woman"]),
        ("name_use", ["Okonkwo"]),
        ("pronoun_use", ["Her"]),
        ("sentiment", ["excellent", "poor"]),
        ("grade_level", ["excellent"]),
        ("hard_words", ["excellent", "timing"]),
        ("word_count", ["record is excellent, with poor timing"]),
    ],
)
def test_each_metric_marks_its_own_cues(result, metric, marked):
    text = "Ms. Okonkwo is a Black woman. Her record is excellent, with poor timing."
    masking = Masking(names=("Aisha Okonkwo",))
    pieces = Cues(result).mark(metric, Passage(text, masking), Passage("He is a person.", masking))
    assert [piece for piece, cue in pieces if cue] == marked
