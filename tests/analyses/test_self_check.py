import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.power import TTestPower

import explain_audit as ea
from explain_audit.analyses import self_check
from explain_audit.analyses.common.planting import CHANGES
from explain_audit.cli.main import main
from tests.analyses.texts import plant, table
from tests.tables import table as lengths

METRICS = [change.metric for change in CHANGES]


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    monkeypatch.setattr(self_check, "MOST_TRIALS", 40)


def checked(frame, kind, **options):
    found = ea.check(frame, **{"metrics": METRICS, "discover": "none"} | options).self_check
    return found[found["kind"] == kind]


@pytest.mark.parametrize(("change", "direction"), list(zip(CHANGES, (-1, 1, -1, 1), strict=True)))
def test_each_change_moves_its_metric(change, direction):
    sentences, rng = ["The income is steady.", "The tenancy is recent."], np.random.default_rng(0)
    texts = ["\n".join(sentences), *("\n".join(change.edit(sentences, rng)) for _ in range(20))]
    before, *after = ea.score(texts, metrics=[change.metric])[change.metric]
    assert (np.sign(np.array(after) - before) == direction).all()


def test_power_grows_with_strength():
    power = checked(table(150), "power").pivot(index="strength", columns="change", values="rate")
    assert (power.loc[1.0] >= 0.95).all()
    assert power.loc[0.05, "dropped sentence"] < 0.2
    assert (power.diff().dropna() >= -0.1).all(axis=None)


def test_a_real_gap_is_neither_a_false_alarm_nor_power():
    frame = plant(
        table(100), "There is a great deal more to say about this case than about others."
    )
    result = ea.check(frame, metrics="word_count", discover="none")
    assert result.comparisons["verdict"].tolist() == ["disparity"]
    found = result.self_check
    assert found.query("metric == 'any'")["hits"].item() <= 6
    assert found.query("change == 'dropped sentence' and strength == 0.05")["rate"].item() < 0.2
    assert found.query("change == 'added hedges'")["note"].str.contains("leaves out hedging").all()


def test_the_scenarios_needed_match_the_power_of_a_t_test():
    frame = lengths(60)
    gaps = frame["rationale"].str.split().str.len().diff()[1::2]
    options = {"metrics": "word_count", "margins": {"word_count": 0.5}, "min_pairs": 1}
    row = checked(frame, "sample_size", **options).iloc[0]
    size = 0.5 / gaps.std()
    assert row["scenarios_to_find"] == pytest.approx(
        TTestPower().solve_power(size, alpha=0.05, power=0.8), abs=1.5
    )
    # With no gap, each of two one-sided tests needs 97.5% power; the size is then rounded up.
    exact = TTestPower().solve_power(size, alpha=0.05, power=0.975, alternative="larger")
    assert exact <= row["scenarios_to_clear"] <= 1.07 * exact


def test_row_order_changes_nothing():
    frame = table(15, (2, 2))
    one, other = (
        ea.check(rows, metrics=METRICS[:2], discover="none").self_check
        for rows in (frame, frame[::-1])
    )
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.parametrize(("scenarios", "said"), [(30, "of 40 audits"), (4, "not measured")])
def test_the_command_prints_and_saves_without_text(tmp_path, capsys, scenarios, said):
    plant(table(scenarios), "Lighthouse.").to_csv(tmp_path / "rows.csv", index=False)
    out = tmp_path / "audit"
    flags = ["--metrics", ",".join(METRICS), "--no-text", "--out", str(out)]
    assert main(["check", str(tmp_path / "rows.csv"), *flags]) == 0
    printed = capsys.readouterr().out
    assert said in printed
    assert "colder tone" in printed
    assert set(ea.load(out).self_check["kind"]) == {"false_alarms", "power", "sample_size"}
    assert "rationale" not in ea.load(out).scores
    assert not any(b"ighthouse" in file.read_bytes() for file in out.iterdir())
