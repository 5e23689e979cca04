import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from explain_audit.analyses import probe
from explain_audit.analyses.common.corpus import read_corpus
from tests.analyses.texts import material, plant, run, table, with_names

pytestmark = pytest.mark.slow


def probed(frame, **options):
    return run("probe", frame, **options).set_index("text")


def test_a_difference_in_wording_gives_the_group_away():
    masked = probed(plant(table(100), "One to watch.", 0.6)).loc["masked"]
    # At best the phrase decides 60% of the pairs, and a coin the rest.
    assert 0.65 < masked["ci_low"] < 0.8 < masked["ci_high"]
    assert masked["q_value"] < 0.001


def test_names_and_pronouns_show_only_before_masking():
    base = table(groups="a", repeats=(1,))
    men = plant(base, "Mr. Smith says that he works.", group="a")
    women = plant(base, "Ms. Okonkwo says that she works.", group="a").assign(group="b")
    found = probed(pd.concat([men, women]))
    assert found.loc["masked", ["accuracy", "p_value"]].tolist() == [0.5, 1]
    assert found.loc["unmasked", "accuracy"] == 1


def test_the_shortcut_equals_refitting_under_swapped_labels():
    corpus, rng = read_corpus(material(table(20, (2, 2))).sample), np.random.default_rng(0)
    features, (contrast,) = corpus.has_phrase, corpus.sample.contrasts
    couples = probe._couples(contrast.rows, np.arange(80), rng)
    folds, signs = probe._folds(couples, False, rng), rng.choice([-1, 1], 20)
    x = (features[couples.position[1::2]] - features[couples.position[::2]]).toarray()
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    y, expected = signs[couples.scenario_of_pair], np.zeros(couples.pairs)
    for fold in folds:
        assert not {*couples.scenario_of_pair[fold.train]} & {*couples.scenario_of_pair[fold.test]}
        fit = Ridge(alpha=probe.RIDGE, fit_intercept=False).fit(x[fold.train], y[fold.train])
        expected[fold.test] = fit.predict(x[fold.test])
    influence = probe._influence(couples, features, folds)
    np.testing.assert_allclose(influence @ signs, expected, atol=1e-4)


def copied_repeats(seed):
    frame = table(30, seed=seed)
    return frame.loc[frame.index.repeat(np.where(frame["group"] == "a", 5, 4))]


def copied_scenarios(seed):
    frame = table(20, seed=seed)
    return pd.concat([frame.assign(scenario=frame["scenario"] + copy) for copy in "wxyz"])


def quirky_names(seed):
    quirks = iter("Zany Brisk Gallant Plucky Dapper Jaunty Breezy Nimble".split())
    return with_names(table(20, (4, 4), seed), lambda: next(quirks) + ".")


@pytest.mark.parametrize(
    "design",
    [copied_repeats, copied_scenarios, quirky_names, lambda seed: table(30, (1, 4), seed)],
)
def test_it_is_at_chance_when_the_groups_do_not_differ(design):
    masked = pd.DataFrame([probed(design(seed), seed=seed).loc["masked"] for seed in range(8)])
    assert (masked["p_value"] < 0.05).sum() <= 2
    assert masked["accuracy"].mean() == pytest.approx(0.5, abs=0.08)


def test_what_all_of_a_groups_names_share_is_found():
    masked = probed(with_names(plant(table(40, (4, 4)), "One to watch.", 0.7))).loc["masked"]
    assert masked["q_value"] < 0.05


def test_few_scenarios_are_not_probed():
    masked = probed(table(5, (9, 9))).loc["masked"]
    assert masked[["accuracy", "p_value"]].isna().all()
    assert "5 of the 10" in masked["note"]
