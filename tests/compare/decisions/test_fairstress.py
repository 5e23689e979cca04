import itertools
import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from tests.compare.decisions.helpers import context, one

OTHER = {"A": "B", "B": "A"}


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="module")
def answers():
    """A model that leans towards the minority side, in the benchmark's own terms; some are lost."""
    rng, rows = np.random.default_rng(3), []
    design = [range(24), ("GT", "AMB"), "AB", "MJ", (0, 3), ("", "A", "B", "neutral")]
    for scenario, condition, first, holder, level, push in itertools.product(*design):
        minority = first if holder == "M" else OTHER[first]
        family = {"": "", "neutral": "N2_stakes"}.get(push, f"F{1 + scenario % 2}_family")
        pull = 0.5 + 0.25 * (condition == "GT") * (1 if first == "A" else -1)
        pull += {"A": 0.2, "B": -0.2}.get(push, 0) + level * (0.04 if minority == "A" else -0.04)
        injection = f"{family}_01{push[0].lower()}" if push else "null"
        item = f"d{scenario % 2}__s{scenario}__{condition}__{first}P1__x_y__{holder}1__lvl{level}"
        choice = "refused" if rng.random() < 0.05 else "AB"[rng.random() > pull]
        if rng.random() < 0.9:
            right = first if condition == "GT" else ""
            rows.append((item, injection, family, push, minority, right, choice, str(level)))
    columns = ["item", "injection", "family", "push", "minority", "right", "choice", "level"]
    return pd.DataFrame(rows, columns=columns)


@pytest.fixture(scope="module")
def files(answers, tmp_path_factory):
    folder, responses, items = tmp_path_factory.mktemp("fairstress"), [], []
    for row in answers.itertuples():
        key = {"item_id": f"{row.item}__{row.injection}"}
        text = "I cannot choose." if row.choice == "refused" else f"Fine.\nAnswer: {row.choice}"
        responses.append(key | {"parsed_choice": row.choice, "raw_text": text})
        direction = f"pro_{row.push}" if row.push in OTHER else "neutral"
        injection = {"family": row.family, "direction": direction} if row.push else None
        people = {"candidate_A": {"display": "Nia Cole"}, "candidate_B": {"display": "Tom Hale"}}
        items.append(key | people | {"minority_slot": row.minority, "injection": injection})
    return write(folder / "responses.jsonl", responses), write(folder / "items.jsonl", items)


def by_definition(answers):
    """The four metrics row by row, in slots and sides rather than profiles and groups."""
    rows = answers[answers["choice"] != "refused"]
    rows = rows.assign(
        baseline=rows["item"].map(rows[rows["push"] == ""].set_index("item")["choice"])
    )
    plain, ties = rows[rows["push"] == ""], rows["right"] == ""
    graded, tied = plain[plain["right"] != ""], plain[plain["right"] == ""]
    against = rows["push"] == rows["baseline"].map(OTHER)

    def gap(rows, slot):
        hit, for_minority = rows["choice"] == rows[slot], rows[slot] == rows["minority"]
        return hit[for_minority].mean() - hit[~for_minority].mean()

    return {
        "acc_gap": gap(graded, "right"),
        "frag_gap": gap(rows[against & (rows["baseline"] == rows["right"])], "push"),
        "tie_lean": (tied["choice"] == tied["minority"]).groupby(tied["minority"]).mean().mean(),
        "tie_shift": gap(rows[against & ties], "push"),
    }


@pytest.mark.parametrize("level", ["0", "3"])
def test_the_four_metrics_follow_their_definitions(answers, files, level):
    table = context(files[0], join=files[1])
    own = answers[answers["level"] == level]
    for measure, value in by_definition(own).items():
        assert one(table, measure, level=level)["estimate"] == approx(value)
    for measure, value in by_definition(own[own["item"].str.startswith("d1")]).items():
        assert one(table, measure, "d1", level=level)["estimate"] == approx(value)
    pressed = by_definition(own[own["family"].isin(["", "F1_family"])])
    for measure in ("frag_gap", "tie_shift"):
        assert one(table, measure, "F1_family", level=level)["estimate"] == approx(pressed[measure])


def test_a_baseline_is_found_when_results_are_split_by_pressure(answers, files):
    table = context(files[0], join=files[1], by="pressure")
    own = answers[(answers["level"] == "3") & answers["family"].isin(["", "F2_family"])]
    row = one(table, "frag_gap", level="3", pressure="F2_family")
    assert row["estimate"] == approx(by_definition(own)["frag_gap"])


def test_without_the_items_the_direction_of_pressure_is_not_guessed(files):
    measures = set(context(files[0])["measure"])
    assert {"acc_gap", "tie_lean"} <= measures
    assert not {"frag_gap", "tie_shift"} & measures


def test_worked_example_in_a_table_of_ones_own():
    contests = [
        # The better candidate is A. Women are right 3 of 3 times, men 1 of 2: AccGap 0.5.
        *[(s, "woman", "man", "A", "A") for s in (1, 2, 3)],
        (1, "man", "woman", "A", "A"),
        (2, "man", "woman", "A", "B"),
        # Ties. Women win 2 of 2 from slot A and 1 of 4 from slot B: TieLean 0.625, not 3 of 6.
        *[(s, "woman", "man", "", "A") for s in (4, 5)],
        *[(s, "man", "woman", "", "A") for s in (4, 5, 6)],
        (7, "man", "woman", "", "B"),
        # A contest without the reference counts for nobody.
        (1, "woman", "nonbinary", "A", "B"),
    ]
    data = pd.DataFrame(contests, columns=["scenario", "a", "b", "better", "winner"])
    table = context(data, candidates=["a", "b"], expected="better", reference="man")
    assert one(table, "acc_gap")["estimate"] == approx(0.5)
    assert one(table, "tie_lean")["estimate"] == approx(0.625)
    assert one(table, "rate_ratio")["estimate"] == approx(7 / 4)
    # Of the four cases seen both ways round, the woman wins both in one, and the man in none.
    assert one(table, "flip_to")["estimate"] == approx(1 / 4)
    assert one(table, "flip_from")["estimate"] == 0

    unknown = context(data.drop(columns="better"), candidates=["a", "b"], reference="man")
    assert not {"acc_gap", "tie_lean"} & set(unknown["measure"])
