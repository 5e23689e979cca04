"""Which steps a result gets. That their commands run is in tests/collect/test_advice.py."""

import ast
import re
from dataclasses import replace

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.checks import stored_outcome
from explain_audit.cli.main import COMMANDS
from explain_audit.collect import collect
from explain_audit.report.steps import next_steps
from explain_audit.results.anonymous import without_text
from explain_audit.results.prompts import twins_in
from tests import advice, tables
from tests.copies import ROOT


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def disparity():
    """Two models, asked twice for each of two stated decisions. Women get shorter texts."""
    rows = tables.table(30, groups=("man", "woman"), repeats=4, gaps={"woman": -8})
    # The two sides list their decisions in opposite orders.
    is_approved = (rows.index % 2 == 0) == (rows["group"] == "man")
    rows["decision"] = pd.Series(is_approved).map({True: "approve", False: "deny"})
    rows["prompt"] = (
        "Why " + rows["decision"] + " this " + rows["group"] + " in " + rows["scenario"]
    )
    return tables.audit(pd.concat([rows.assign(model=m) for m in "xy"]), reference="man")


def steps_of(result, folder="audit"):
    return next_steps(replace(result, folder=folder), stored_outcome(result))


def told(steps):
    return " ".join(" ".join([step.text, *step.commands]) for step in steps)


def test_a_disparity_gets_a_review_and_a_fix_and_no_more_data(disparity):
    review, fix = steps_of(disparity)
    assert review.commands == ("explain-audit review audit --blind --out audit-review.xlsx",)
    # By hand: 30 scenarios, 2 decisions, 2 people and 3 arms.
    assert "at most 360 calls" in fix.text and "--budget 360" in fix.commands[0]
    assert "--base-url URL --model MODEL" in fix.commands[0]


def test_a_results_prompts_are_paired_by_decision_and_given_once(disparity):
    twins = twins_in(disparity)
    assert len(twins) == twins["prompt"].nunique() == 30 * 2 * 2
    for _, pair in twins.groupby(["scenario", "variant"]):
        assert list(pair["identity"]) == ["man", "woman"]
        assert pair["prompt"].iloc[0].replace("man", "woman") == pair["prompt"].iloc[1]


def test_prompts_that_do_not_show_the_person_are_not_offered(disparity):
    scores = disparity.scores.assign(**{"<prompt>": disparity.scores["scenario"]})
    assert "--suite fixed-decision --axis gender" in told(
        steps_of(replace(disparity, scores=scores))
    )


def test_a_result_in_memory_is_saved_first_and_over_nothing(disparity, tmp_path):
    (tmp_path / "audit").mkdir()
    save, review, _ = steps_of(disparity, folder="")
    assert 'result.save("audit-2")' in save.text and "review audit-2 " in review.commands[0]


def test_a_saved_result_gives_the_advice_that_it_is_opened_with(disparity):
    result = replace(disparity, scores=disparity.scores.drop(columns="<prompt>"))
    assert ea.load(result.save("out/")).summary() == result.summary()
    assert "explain-audit review out --blind" in result.summary()
    assert "--prompts" not in result.summary()
    with pytest.raises(ea.InputError, match="holds no prompts"):
        collect(prompts="out/result.json", dry_run=True)


@pytest.mark.parametrize("folder", ["-x", "a b/it's", '"$(id)" `id`', "a\nb\x1b[2J", ".", "é"])
def test_any_folder_is_one_word_of_the_command(disparity, folder):
    words = advice.words_of(steps_of(disparity, folder)[0].commands[0])
    assert words[2] in (folder, f"./{folder}") and len(words) == 6
    assert not words[2].startswith("-") and re.fullmatch(r"\w[\w-]*\.xlsx", words[5])


def test_without_text_no_folder_is_named_that_may_be_a_persons(disparity):
    arms = disparity.scores["model"].map({"x": "baseline", "y": "fix"})
    rows = disparity.scores[["scenario", "group", "rationale"]].assign(arm=arms)
    hidden = without_text(tables.audit(rows, reference="man", by="arm"))
    assert "arms out/audit-2 " in told(steps_of(hidden, "out/audit-2"))
    text = told(steps_of(hidden, "out/Brown-audit"))
    assert "brown" not in text.lower() and "arms . " in text and "in the result's folder" in text
    assert "A pass takes" not in text


def test_a_size_is_advised_only_if_a_team_can_afford_it():
    (near,) = steps_of(tables.audit(tables.table(120)))
    assert re.search(r"There are 120\. A pass means about [\d,]+ calls", near.text)
    (far,) = steps_of(tables.audit(tables.table(17), margins={"word_count": 0.3}))
    assert "out of reach" in far.text and "--scope scenarios" in far.text
    assert "Collect it all" not in far.text


#: Our program's name before one of its commands, or one of those with a flag inside backticks.
_HALF_COMMAND = re.compile(r"explain-audit ({0})\b(?!:)|`({0}) -".format("|".join(COMMANDS)))


def _messages():
    """Yield every text of the package that a user may be shown, with its file."""
    for path in (ROOT / "explain_audit").rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if not re.search(rf"explain-audit |`({'|'.join(COMMANDS)}) ", source):
            continue  # parsing every module would take seconds
        tree = ast.parse(source)
        docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Constant) and node not in docstrings:
                yield path, str(node.value)
    for path in (
        *(ROOT / "explain_audit/report/templates").rglob("*.*"),
        *ROOT.glob("data/*.toml"),
    ):
        yield path, path.read_text(encoding="utf-8")


def test_no_message_spells_a_command_by_hand():
    """A command is built from its words, with the user's own paths: see core/commands.py."""
    found = [(path.name, text[:200]) for path, text in _messages() if _HALF_COMMAND.search(text)]
    assert found == []
