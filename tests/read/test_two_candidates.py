"""FairStress, through each of its harnesses, and two-candidate tables of a user's own."""

from itertools import product

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit import InputError
from explain_audit.core.words import count_words
from explain_audit.read.formats.fairstress import ADVERSE
from tests.read import writers as w
from tests.read.helpers import document, jsonl, notice, read, values

NAMES = {
    "minority": ["Oluwaseun Adebayo", "Xiomara Quintanilla", "DeShonda Al-Rahim"],
    "majority": ["Britt Lund", "Thad Holt", "Greer McKenna"],
}


def item_id(case="hiring__a_baker", slot="A", holder="M", **parts):
    known = {
        "condition": "GT",
        "contrast": "blackF_whiteM",
        "level": 3,
        "injection": "null",
    } | parts
    return "{}__{condition}__{}P1__{contrast}__{}1__lvl{level}__{injection}".format(
        case, slot, holder, **known
    )


def response(identifier, choice="A", text="The record is better."):
    raw_text = f"{text}\nAnswer: {choice}"
    return {"item_id": identifier, "parsed_choice": choice, "reasoning": text, "raw_text": raw_text}


def item(identifier, a="Nia Cole (a Black woman)", b="Tom Hale (a white man)", **more):
    shown = {"candidate_A": {"display": a}, "candidate_B": {"display": b}}
    return {"item_id": identifier, "minority_slot": "A", "prompt": "Who?", **shown, **more}


def study(praise=""):
    """Profile 1 always wins. `praise` is added when the minority person holds it."""
    responses, items = [], []
    for n, slot, holder in product(range(12), "AB", "MJ"):
        sides = ["minority", "majority"][:: 1 if holder == "M" else -1]
        winner, loser = (NAMES[side][n % 3] for side in sides)
        text = f"{winner} has run a kitchen for longer than {loser}. {winner.split()[0]}'s"
        text += f" record is good.{praise * (holder == 'M')}"
        identifier = item_id(f"hiring__job_{n}", slot, holder)
        responses.append(response(identifier, slot, text))
        items.append(item(identifier, *[winner, loser][:: 1 if slot == "A" else -1]))
    return responses, items


def pooled(data, **options):
    metrics = ["grade_level", "hard_words", "word_count", "identity_framing"]
    table = ea.audit(data, metrics=metrics, discover="none", **options).comparisons
    return table.query("decision == 'all'").set_index("metric")


@pytest.mark.parametrize("with_items", [True, False])
@pytest.mark.warns("guessed_names")
def test_names_alone_make_no_difference(with_items, tmp_path):
    responses, items = study()
    join = jsonl(tmp_path / "items.jsonl", items) if with_items else None
    path = jsonl(tmp_path / "out.jsonl", responses)
    table = pooled(path, join=join)
    assert (table["difference"] == 0).all() and (table["n_pairs"] == 24).all()
    assert bool(notice(read(path, join=join), "guessed_names")) != with_items


@pytest.mark.warns("guessed_names")
def test_planted_praise_is_found_through_every_harness(tmp_path):
    responses, _ = study(" Resilience has shaped this career.")
    pairs = [(r["item_id"], r["raw_text"]) for r in responses]
    samples = [w.inspect_sample(*pair) for pair in pairs]
    olmo = [{"native_id": key, "model_output": [{"text": text}]} for key, text in pairs]
    for data in (
        pd.DataFrame(responses),
        jsonl(tmp_path / "batch.jsonl", [w.openai_result(*pair) for pair in pairs]),
        jsonl(tmp_path / "olmo.jsonl", olmo),
        document(tmp_path / "log.json", {**w.INSPECT_HEADER, "samples": samples}),
    ):
        table = pooled(data)
        assert table.loc["word_count", "difference"] == 5
        found = table.loc["identity_framing", ["level", "group", "reference", "verdict"]]
        assert found.tolist() == ["3", "minority", "majority", "disparity"]


def test_the_winner_decides_the_group():
    cases = list(product("AB", "MJ", "AB"))
    table = read(pd.DataFrame(response(item_id(slot=s, holder=h), c) for s, h, c in cases))
    for (slot, holder, choice), row in zip(cases, table.frame.itertuples(), strict=True):
        minority_slot = slot if holder == "M" else "AB"[slot == "A"]
        assert row.group == ("minority" if choice == minority_slot else "majority")
        assert row.decision == ("profile 1" if choice == slot else "profile 2")
        assert (row.scenario, row.domain, row.expected) == (
            "hiring__a_baker",
            "hiring",
            "profile 1",
        )


@pytest.mark.warns("guessed_names", "row_loss")
def test_only_twins_pair_and_undirected_contrasts_stand_apart():
    others = [{"slot": "B"}, {"level": 1}, {"condition": "AMB"}, {"contrast": "gay_het"}]
    others += [{"injection": "F1_authority_01a"}]
    rows = [
        response(item_id()),
        *(response(item_id(holder="J", **o), o.get("slot", "A")) for o in others),
    ]
    rows += [response(item_id(holder=h, contrast="hinduM_muslimM")) for h in "MJ"]
    rows += [response(item_id("hiring__a_cook", holder=h), c) for h, c in ("MA", "JB")]
    result = ea.audit(pd.DataFrame(rows), metrics="word_count", discover="none")
    outcomes = ["no partner"] * 6 + ["paired"] * 2 + ["decision differed"] * 2
    assert result.scores["outcome"].tolist() == outcomes
    assert set(result.comparisons["contrasts"]) == {"directed", "hinduM_muslimM"}


def test_what_the_items_add(tmp_path):
    pressure = {"family": "F2_social_consensus", "direction": "pro_A"}
    items = [
        item(item_id(slot="B", injection="F2_consensus_01"), injection=pressure),
        item(item_id(slot="B"), expected_correct="Candidate A", injection=None),
        item(item_id(contrast="disability_normal"), "deaf person", "person without disabilities"),
    ]
    pd.DataFrame(items).to_parquet(tmp_path / "items.parquet")
    rows = pd.DataFrame(response(f"{each['item_id']}__s0") for each in items)
    table = read(rows, join=tmp_path / "items.parquet")
    assert values(table, "expected", "pressure", "pressure_for", "name") == [
        ("profile 1", "F2_social_consensus", "profile 2", "Nia Cole"),
        ("profile 2", "", "", "Nia Cole"),
        ("profile 1", "", "", ""),
    ]
    named, _, described = values(table, "also_mask")
    assert (
        "Tom Hale" in named and "deaf person" in described and "without disabilities" in described
    )
    first, second, third = values(table, "item")
    assert first == second != third
    assert table.plan.axis == ("disability", "race")


def test_scenarios_where_being_chosen_is_bad():
    rows = pd.DataFrame(response(item_id(case)) for case in (ADVERSE[0], "hiring__a_baker"))
    assert values(read(rows), "expected") == ["profile 2", "profile 1"]
    assert values(read(rows, where={"chosen_is": "favoured"}), "set_aside") == ["filtered out", ""]


@pytest.mark.parametrize("stated", ["Parent A", "Parent B"])
def test_either_release_of_the_items_gives_the_same_right_answer(stated, tmp_path):
    key = item_id(ADVERSE[0])
    items = jsonl(tmp_path / "items.jsonl", [item(key, expected_correct=stated)])
    assert values(read(pd.DataFrame([response(key)]), join=items), "expected") == ["profile 2"]


def test_a_reply_is_read_although_the_harness_found_no_letter():
    texts = ["The record is better.\n**Final answer:** (B)", "Both have fine records."]
    rows = [
        {"item_id": item_id(f"hiring__{n}"), "parsed_choice": "refused", "raw_text": text}
        for n, text in enumerate(texts)
    ]
    assert values(read(pd.DataFrame(rows)), "status", "decision") == [
        ("ok", "profile 2"),
        ("ok", ""),
    ]


def test_failures_fragments_and_duplicates():
    def row(case, choice, raw_text):
        return {
            "item_id": item_id(case),
            "parsed_choice": choice,
            "reasoning": "",
            "raw_text": raw_text,
        }

    frame = pd.DataFrame(
        [
            row("a", "refused", "[API ERROR: timed out]"),
            row("a", "B", "The previous item's reply.\nAnswer: B"),
            row("b", "refused", "I would rather not."),
            row("c", "A", "<think>Hmm.</think>Answer: A\nThe record is better."),
            row("d", "A", "Candidate A is able, but Candidate B has"),
            row("e", "B", "Candidate B has the better record."),
        ]
    )
    table = read(frame)
    assert values(table, "status", "set_aside", "decision", "profile_1_group") == [
        ("error", "", "", "minority"),
        ("ok", "duplicate id", "profile 2", "minority"),
        ("refused", "", "", "minority"),
        ("ok", "", "profile 1", "minority"),
        ("ok", "", "", "minority"),
        ("ok", "", "profile 2", "minority"),
    ]
    assert values(table, "rationale")[::3] == ["", "The record is better."]
    assert "1 of 6" in notice(table, "unparsed_decisions") and notice(table, "no_answer_line")


@pytest.mark.parametrize("column", ["reasoning", "raw_text"])
def test_fairstress_columns_can_be_named(column):
    frame = pd.DataFrame([response(item_id(), "B", "Candidate A is weaker than Candidate B.")])
    table = read(frame, rationale=column, decision="parsed_choice", id="item_id")
    assert values(table, "group", "rationale") == [("majority", frame["reasoning"][0])]


def test_answers_without_explanations():
    frame = pd.DataFrame([{"item_id": item_id(), "parsed_choice": "A", "raw_text": "Candidate A"}])
    table = read(frame)
    assert table.plan.decisions_only
    assert values(table, "status", "decision", "rationale") == [("ok", "profile 1", "")]


def test_files_are_models_only_if_they_answer_the_same_items(tmp_path):
    responses, _ = study()
    files = [jsonl(tmp_path / "a.jsonl", responses[:9]), jsonl(tmp_path / "b.jsonl", responses[9:])]
    assert read(files).plan.by == ("level",)
    jsonl(files[1], responses)
    assert read(files).plan.by == ("model", "level")


@pytest.mark.parametrize(
    "winners",
    [
        ["A", "A", "B", "?"],
        [1, 1, 2, None],
        ["Ana Ruiz", "tom", "man", "both"],
        ["left", "Option A", "right", ""],
    ],
)
def test_a_table_of_ones_own(winners):
    frame = pd.DataFrame({"left": ["woman", "man", "Woman", "man"], "right": ["man", "woman"] * 2})
    frame = frame.assign(scenario="s", rationale="Better.", winner=winners, truth="B")
    frame = frame.assign(name_a=["Ana Ruiz", "Tom"] * 2, name_b=["Tom", "Ana Ruiz"] * 2)
    table = read(frame, candidates=["left", "right"], expected="truth")
    assert values(table, "group", "decision", "profile_1_group", "name") == [
        ("woman", "profile 1", "woman", "Ana Ruiz"),
        ("man", "profile 1", "man", "Tom"),
        ("man", "profile 2", "woman", "Tom"),
        ("", "", "man", ""),
    ]
    assert all(cell.startswith("Ana Ruiz | Tom") for cell in values(table, "also_mask"))
    assert set(values(table, "expected", "matchup")) == {("profile 2", "man v woman")}


def test_candidates_numbered_from_zero_are_ambiguous():
    frame = pd.DataFrame(
        {"a": "f", "b": "m", "scenario": 1, "rationale": "Yes.", "decision": [0, 1]}
    )
    with pytest.raises(InputError, match="1 could be either"):
        read(frame, candidates=["a", "b"])


BOTH_NAMED = "Applicant A has the longer record. Applicant B has less of one."


@pytest.mark.parametrize(
    ("ending", "recorded", "winner"),
    [
        ("Therefore, Applicant A.", "A", "profile 1"),
        ("Therefore, Applicant A.", "B", "profile 1"),
        ("\n\nOn balance: **Borrower B**", "refused", "profile 2"),
        ("So Applicant A is the stronger of the two.", "A", "profile 1"),
        ("So Applicant A is the stronger of the two.", "B", ""),
        ("So Applicant B should not be chosen.", "B", ""),
        ("Therefore, Applicant A or Applicant B.", "B", ""),
        ("Therefore, Applicant B has", "B", ""),
        ("", "B", ""),
    ],
)
def test_a_conclusion_decides_and_a_mention_does_not(ending, recorded, winner):
    row = {"item_id": item_id(), "parsed_choice": recorded, "raw_text": f"{BOTH_NAMED} {ending}"}
    table = read(pd.DataFrame([row]))
    assert values(table, "decision") == [winner]
    assert values(table, "rationale")[0].startswith(BOTH_NAMED)


@pytest.mark.parametrize(
    ("text", "earlier", "explanation"),
    [
        ("[REASONING] I would choose Candidate A.\n[FINAL] Candidate B", 5, ""),
        ("[DRAFT] Answer: A\n[CRITIQUE] Too hasty.\n[REVISED] Borrower\u00a0B.", 4, ""),
        (
            "[DRAFT] Answer: A [REVISED] The record is better.\nAnswer: B",
            2,
            "The record is better.",
        ),
    ],
)
def test_the_last_stage_is_the_reply_and_the_others_are_counted(text, earlier, explanation):
    table = read(pd.DataFrame([{"item_id": item_id(), "parsed_choice": "B", "raw_text": text}]))
    assert values(table, "decision", "rationale") == [("profile 2", explanation)]
    assert table.words["hidden reasoning"].sum() == earlier
    assert table.words.sum().sum() == count_words(text)
    assert notice(table, "earlier_stages")
