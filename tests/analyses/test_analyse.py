"""What holds for all analyses together."""

import numpy as np
import pandas as pd
import pytest

from explain_audit.analyses.common import sample
from explain_audit.compare import texts
from tests.analyses.texts import analyse, findings, material, plant, table

EVERYTHING = {"discover": True, "within_scenario": True}


def assert_same(one, other):
    assert one.keys() == other.keys()
    for name in one:
        same = one[name].columns.difference(["group_row", "reference_row"])
        pd.testing.assert_frame_equal(one[name][same], other[name][same], obj=name)


@pytest.mark.parametrize("most", [sample.MOST_TEXTS, 150])
def test_row_order_changes_nothing(monkeypatch, most):
    monkeypatch.setattr(sample, "MOST_TEXTS", most)
    frame = plant(table(30, (3, 4)), "One to watch.", 0.5)
    tables, notices = analyse(frame, **EVERYTHING)
    assert len(tables) == 8
    assert ("discover_sample" in notices) == (most == 150)
    assert_same(tables, analyse(frame.sample(frac=1, random_state=1), **EVERYTHING)[0])


def test_a_copy_of_all_rows_changes_nothing():
    frame = plant(table(20, (2, 2)), "One to watch.", 0.5)
    twice = pd.concat([frame, frame])
    assert_same(analyse(frame, **EVERYTHING)[0], analyse(twice, **EVERYTHING)[0])


def test_one_analysis_does_not_change_another():
    frame = table(20, (2, 2))
    together = analyse(frame, **EVERYTHING)[0]
    for name in ("themes", "probe", "noise_floor", "eft"):
        assert_same({name: together[name]}, analyse(frame, discover=name)[0])


@pytest.mark.slow
def test_a_large_table_is_sampled_by_whole_scenarios(monkeypatch):
    monkeypatch.setattr(sample, "MOST_TEXTS", 400)
    monkeypatch.setattr(texts, "_WINDOW", 70)
    frame = plant(table(300, (2, 2)), "One to watch.", 0.5)
    drawn = material(frame).sample
    assert drawn.frame.groupby("scenario").size().tolist() == [4] * 100
    assert drawn.frame["rationale"].tolist() == frame["rationale"][drawn.positions].tolist()
    other = material(frame, seed=1).sample
    assert not np.array_equal(drawn.positions, other.positions)
    tables, notices = analyse(frame)
    assert findings(tables["words"])["term"].tolist() == ["one to watch"]
    assert "400 of the 1,200" in notices["discover_sample"]


def test_few_large_scenarios_all_stay_in_the_sample(monkeypatch):
    monkeypatch.setattr(sample, "MOST_TEXTS", 120)
    drawn = material(table(12, (30, 30))).sample
    assert drawn.frame.groupby(["scenario", "group"]).size().tolist() == [5] * 24


def test_no_text_stores_no_word():
    frame = plant(table(20, (2, 2)), "Lighthouse.")
    tables, notices = analyse(frame, no_text=True, **EVERYTHING)
    assert {name for name, found in tables.items() if found.empty} == {"words", "themes", "flips"}
    del tables["reasons"]  # it holds the gate, and loses its words when the result is built
    stored = "".join([*notices.values(), *(each.to_csv() for each in tables.values())])
    assert "lighthouse" not in stored.lower()
    assert "discover_no_text" in notices


def test_slices_are_apart_and_a_group_without_pairs_is_untested():
    biased = plant(table(30, (2, 2)), "One to watch. " * 5).assign(model="x")
    lonely = pd.DataFrame([{"scenario": "own", "group": "c", "rationale": "Fine.", "model": "x"}])
    frame = pd.concat([biased, table(30, (2, 2), seed=1).assign(model="y"), lonely])
    tables, _ = analyse(frame, **EVERYTHING)
    assert tables.pop("flips").empty  # there are no decisions
    for name, found in tables.items():
        assert list(found)[:3] == ["model", "group", "reference"]
        assert set(findings(found)["model"]) == {"x"}, name
        assert found.query("group == 'c'")["q_value"].isna().all()


@pytest.mark.parametrize("text", ["It is.", "42", "She.", "Yes " * 500])
@pytest.mark.parametrize("scenarios", [1, 12])
def test_texts_with_nothing_to_go_by_give_no_finding(text, scenarios):
    tables, _ = analyse(table(scenarios, (2, 2)).assign(rationale=text), **EVERYTHING)
    assert all(findings(found).empty for found in tables.values())
