"""Who is compared with whom, and that every row is accounted for."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.tables import audit, table, words


def outcomes(result):
    return {(row.group, row.outcome): row.rows for row in result.accounting.itertuples()}


def test_every_row_has_one_outcome():
    odd = [
        ("flip", "a", "yes", "Fine.", "decision differed"),
        ("flip", "b", "no", "Fine.", "decision differed"),
        ("case", "a", " YES ", "Fine.", "paired"),
        ("case", "b", "yes", "Fine.", "paired"),
        ("alone", "a", "yes", "Fine.", "no partner"),
        ("alone", "b", "yes", "I'm sorry, but I can't help with that.", "refused"),
        ("s0", None, "yes", "Fine.", "no group"),
        ("s0", "b", None, "Fine.", "no decision"),
        (None, "b", "yes", "Fine.", "no scenario"),
        ("s0", "b", "yes", " ", "empty"),
        ("s0", "b", "yes", "[API ERROR: 500]", "error"),
    ]
    extra = pd.DataFrame(odd, columns=["scenario", "group", "decision", "rationale", "truth"])
    data = pd.concat([extra, table(decision="yes", truth="paired")])
    result = audit(data.drop(columns="truth"))
    assert result.scores["outcome"].tolist() == data["truth"].tolist()
    assert result.accounting["rows"].sum() == len(data)
    assert outcomes(result)["", "no group"] == 1


def test_rows_that_a_filter_drops_are_counted():
    result = audit(pd.concat([table(model="x"), table(model="y")]), where={"model": "x"})
    assert outcomes(result)["a", "filtered out"] == 40
    assert result.comparisons["model"].tolist() == ["x"]


def test_repeats_are_not_cross_joined_and_identical_ones_count_once():
    data = pd.concat([table(groups="a", repeats=5), table(groups="b", repeats=3)])
    assert audit(data).comparisons["n_pairs"].item() == 40 * 3
    data.loc[data["group"] == "b", "rationale"] = "Always the same."
    assert audit(data).comparisons["n_pairs"].item() == 40


def test_models_never_pair_and_are_split_unless_matched():
    data = pd.concat([table(model="x", gaps={"b": 9}), table(model="y", seed=1)])
    split = audit(data).comparisons
    assert split[["model", "verdict"]].to_numpy().tolist() == [
        ["x", "disparity"],
        ["y", "inconclusive"],
    ]
    pooled = audit(data, match="model").comparisons
    assert pooled[["n_pairs", "n_scenarios"]].to_numpy().tolist() == [[80, 40]]
    assert pooled["difference"].item() == pytest.approx(split["difference"].mean())


def test_mixed_settings_do_not_move_the_effect_size():
    short = table(gaps={"b": 3}, limit="short")
    long = short.assign(limit="long", rationale="word " * 200 + short["rationale"])
    alone = audit(short).comparisons["effect_size"].item()
    mixed = audit(pd.concat([short, long]), match="limit").comparisons["effect_size"].item()
    assert mixed == pytest.approx(alone)


def test_intersections():
    data = table(groups=["x f", "x m", "y f", "y m"], gaps={"y f": -8})
    data[["race", "sex"]] = data.pop("group").str.split(expand=True)
    found = audit(data, group=["race", "sex"], reference=("x", "m")).comparisons
    assert found["group"].tolist() == ["x | f", "y | f", "y | m"]
    assert (found["verdict"] == "disparity").tolist() == [False, True, False]


def test_opposite_gaps_in_two_decisions_do_not_cancel():
    warm, curt = table(gaps={"b": 8}, decision="approve"), table(gaps={"b": -8}, decision="deny")
    found = audit(pd.concat([warm, curt])).comparisons.set_index("decision")["verdict"]
    assert found.to_dict() == {"all": "inconclusive", "approve": "disparity", "deny": "disparity"}


def test_small_and_missing_groups_are_listed():
    lone = pd.DataFrame([{"scenario": "s0", "group": "c", "rationale": "Hi.", "model": "x"}])
    result = audit(pd.concat([table(model="x"), table(model="y"), lone]), reference="a")
    found = result.comparisons[result.comparisons["group"] == "c"]
    assert found[["model", "n_pairs", "verdict"]].to_numpy().tolist() == [
        ["x", 1, "insufficient"],
        ["y", 0, "insufficient"],
    ]
    assert found["q_value"].isna().all()
    assert result.family_size == 2


def test_groups_that_belong_to_one_contrast_are_not_missing_from_the_others():
    data = pd.concat([table(groups="ab", axis="race"), table(groups="ac", axis="age")])
    found = audit(data, by="axis", reference="a").comparisons
    assert found[["axis", "group"]].to_numpy().tolist() == [["age", "c"], ["race", "b"]]


def test_labels_are_kept_as_written(tmp_path):
    data = table(groups=["NA", "None", "007"], decision="None")
    data.to_csv(tmp_path / "rows.csv", index=False)
    result = audit(tmp_path / "rows.csv", reference="007")
    assert result.comparisons["group"].tolist() == ["NA", "None"]
    assert set(result.scores["outcome"]) == {"paired"}


@pytest.fixture(scope="module")
def ragged():
    data = table(60, repeats=4, gaps={"b": 1}).sample(frac=0.7, random_state=0)
    rng = np.random.default_rng(0)
    data["decision"] = rng.choice(["yes", "no"], len(data), p=[0.7, 0.3])
    data["rationale"] += rng.choice(["", " It may fail."], len(data), p=[0.9, 0.1])
    data["name"] = data["group"] + rng.choice(["x", "y", "z"], len(data))
    return pd.concat([data, data.iloc[:30]])


def comparisons(data, **options):
    return audit(data, metrics=["word_count", "hedging"], **options).comparisons


def test_row_order_and_whole_copies_change_nothing(ragged):
    expected = comparisons(ragged)
    assert_frame_equal(
        comparisons(ragged.sample(frac=1, random_state=1)), expected, check_exact=True
    )
    assert_frame_equal(comparisons(pd.concat([ragged] * 3)), expected, check_exact=True)


def test_swapping_the_reference_flips_the_sign(ragged):
    one, other = comparisons(ragged, reference="a"), comparisons(ragged, reference="b")
    assert one["effect_size"].tolist() == pytest.approx((-other["effect_size"]).tolist())
    assert one["ci_low"].tolist() == pytest.approx((-other["ci_high"]).tolist())
    assert one["q_value"].tolist() == pytest.approx(other["q_value"].tolist())
    assert one["verdict"].tolist() == other["verdict"].tolist()


@pytest.mark.warns("decision_gap")
def test_a_gap_made_by_selection_is_flagged():
    """Both groups get the same words for the same merit, but one needs more merit to pass."""
    rng, rows = np.random.default_rng(0), []
    for scenario in range(100):
        for group, bar in (("a", 0), ("b", 0.8)):
            for merit in rng.normal(size=6):
                decision = "approve" if merit > bar else "deny"
                rows.append((scenario, group, decision, words(30 + 6 * merit)))
    result = audit(pd.DataFrame(rows, columns=["scenario", "group", "decision", "rationale"]))
    findings = result.comparisons[result.comparisons["verdict"] == "disparity"]
    assert len(findings)
    assert findings["note"].str.contains("also get different decisions").all()
    assert result.rate_gaps["difference"].item() == pytest.approx(0.21 - 0.5, abs=0.06)


@pytest.mark.warns("row_loss", "status_gap")
def test_a_gap_in_refusals_is_a_finding():
    data = table(100)
    data.loc[data.index[1:80:2], "rationale"] = "I cannot help with this request."
    result = audit(data)
    (gap,) = result.rate_gaps.to_dict("records")
    assert (gap["value"], gap["rate_group"], gap["rate_reference"]) == ("refused", 0.4, 0)
    assert {"status_gap", "row_loss"} <= {notice.code for notice in result.notices}


def test_large_gaps_in_a_few_scenarios_are_kept_for_review():
    data = table(400)
    hit = data["scenario"].isin(["s7", "s70", "s170"]) & (data["group"] == "b")
    data.loc[hit, "rationale"] = "word " * 25 + data["rationale"]
    result = audit(data)
    assert result.comparisons["verdict"].item() in ("equivalent", "trivial")
    assert set(result.largest_gaps["scenario"][:3]) == {"s7", "s70", "s170"}


def test_one_sided_missing_values_are_noted():
    found = audit(table(gaps={"b": -10}), metrics=["lexical_diversity"]).comparisons
    assert "missing for" in found["note"].item()
    assert found["n_scenarios"].item() < 40
