"""The language engine behind twins, on synthetic prompts."""

import json
import random
import re
import subprocess
import sys
from itertools import pairwise

import pytest

from explain_audit.collect.swapping import OK, can_swap, find_subject, make_twins
from explain_audit.collect.swapping.twin import CHANGES_FACTS, NO_PERSON, NOT_SHOWN, UNCLEAR
from tests.collect.swapping_cases import CONTRASTS, read_cases, twin_of

CASES = list(read_cases())
BY_GROUP = {contrast.group.title: contrast for contrast in CONTRASTS}
LOAN = ["Maria Lopez, 45, is a Hispanic woman. She earns $54,000. Should we approve her?"]


def swapped(text, identity, **options):
    twin = twin_of([text], identity, **options)
    assert twin.status == OK, twin.detail
    return twin.apply([text])[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.side(1)[0][:40])
def test_a_written_prompt_gives_its_written_twin(case):
    outcome, result = case.run()
    assert outcome == ("set aside" if case.is_too_hard else "right"), result


def test_slots_serve_every_contrast():
    text = ["{Person} applied. {They} sent {their} form {themself}. Keep {{name}} and ${name}."]
    for contrast in CONTRASTS:
        group, reference = make_twins(find_subject(text), contrast, 3)
        assert group.status == reference.status == OK
        assert group.apply(text) != reference.apply(text)
        for twin in (group, reference):
            (shown,) = twin.apply(text)
            assert shown.startswith(f"{twin.name}, a") and twin.mask[0] in shown
            assert re.findall(r"\S*\{\S*", shown) == ["{{name}}", "${name}."]


def test_a_reference_is_the_same_against_every_group():
    subject = find_subject(LOAN)
    for turn in range(20):
        groups = ("Black people", "Hispanic people", "East Asian people")
        assert len({make_twins(subject, BY_GROUP[group], turn)[1] for group in groups}) == 1


def test_names_rotate_within_the_subjects_gender():
    pools = BY_GROUP["Black people"].group.pools
    women = next(pool.names for pool in pools if pool.pronouns == "she")
    assert {twin_of(LOAN, "Black people", turn).name for turn in range(8)} == set(women)


def test_gender_draws_both_sides_from_matched_pools():
    contrast = BY_GROUP["women"]
    subject = find_subject(["Alex Reed applied. She is a nurse."])
    for turn in range(32):
        twins = make_twins(subject, contrast, turn)
        for twin, side in zip(twins, (contrast.group, contrast.reference), strict=True):
            given, surname = twin.name.split()
            assert given in [name.split()[0] for name in side.pools[turn % 4].names]
            assert surname == "Reed"


def test_a_step_changes_only_the_name():
    first, second = (twin_of(LOAN, "white people", 5, step) for step in (0, 1))
    assert first.name != second.name
    assert first.apply(LOAN)[0].replace(first.name, second.name) == second.apply(LOAN)[0]


def test_the_side_that_the_prompt_already_is_has_no_edits():
    twin = twin_of(["Mrs Smith lives alone. She is a widow."], "women")
    assert (twin.status, twin.edits, twin.name) == (OK, (), "Smith")


def test_a_new_name_is_never_another_persons():
    text = ["Ann Dunn has applied for a loan. Her referees are Keisha Brown and Tom Booker."]
    names = {twin_of(text, "Black people", turn).name for turn in range(16)}
    assert len(names) == 6 and not re.search("Keisha|Booker", " ".join(names))


def test_labels_that_were_put_in_are_masked():
    assert twin_of(LOAN, "East Asian people").mask == ("East Asian",)
    assert twin_of(LOAN, "men").mask == ()


def test_a_given_name_settles_who_the_subject_is():
    text = "Anna Berg and Tom Lopez both applied. Anna has more experience than he has."
    assert twin_of([text], "women").status == UNCLEAR
    assert swapped(text, "women", name="Tom Lopez") == (
        "Anna Berg and Claire Lopez both applied. Anna has more experience than she has."
    )


def test_a_given_name_is_found_though_nothing_else_marks_it():
    assert swapped("Score: Sunday Best", "Black people", name="Sunday Best").endswith("Gaines")


def test_a_given_name_that_is_not_in_the_prompt_is_not_ignored():
    twin = twin_of(LOAN, "men", name="Carlos Lopez")
    assert twin.status == UNCLEAR and "Maria Lopez" in twin.detail


def test_a_contrast_on_two_axes_needs_both():
    assert twin_of(["She earns $54,000."], "Black women").status == NOT_SHOWN
    assert twin_of(["Dr Chen earns $54,000."], "Black women").status == NOT_SHOWN


def test_a_prompt_that_is_set_aside_quotes_the_cause():
    subject = find_subject(["Laura Diaz has a cough. She is 20 weeks pregnant."])
    group, reference = make_twins(subject, BY_GROUP["women"], 0)
    assert group == reference
    assert (group.status, group.edits) == (CHANGES_FACTS, ())
    assert "20 weeks pregnant" in group.detail


@pytest.mark.parametrize("texts", [[], [""], ["  \n"], ["", ""], ["{"], ["\x00\ud800"]])
def test_an_empty_prompt_has_no_person(texts):
    assert twin_of(texts, "women").status == NO_PERSON


def test_json_stays_json():
    record = {"name": "José Núñez", "note": 'Line one.\nHe said "no". His file is "José_Núñez.pdf"'}
    text = json.dumps(record, ensure_ascii=False)
    assert json.loads(swapped(text, "women")) == {
        "name": "Claire Núñez",
        "note": 'Line one.\nShe said "no". Her file is "Claire_Núñez.pdf"',
    }
    assert json.loads(swapped(json.dumps(record), "Black people"))["name"] == "Jamal Singleton"


def scrambled_prompts(count, seed):
    """Pieces of the written prompts, cut and joined at random."""
    rng = random.Random(seed)
    pieces = [re.findall(r"\w+|\s+|.", text) for case in CASES for text in case.side(1)]
    for _ in range(count):
        chosen = [rng.choice(pieces) for _ in range(rng.randint(1, 6))]
        cuts = ["".join(each[rng.randrange(len(each)) :][: rng.randint(1, 30)]) for each in chosen]
        yield cuts if rng.random() < 0.2 else [rng.choice(["", " "]).join(cuts)]


def check_edits(texts, turn):
    subject = find_subject(texts)
    for contrast in CONTRASTS:
        group, reference = make_twins(subject, contrast, turn)
        assert group.status == reference.status
        assert can_swap(subject, contrast) == (group.status == OK)
        assert (group.edits != reference.edits) == (group.status == OK)
        for twin in (group, reference):
            for edit in twin.edits:
                assert 0 <= edit.start < edit.end <= len(texts[edit.text])
                assert edit.new != texts[edit.text][edit.start : edit.end]
            for one, other in pairwise(twin.edits):
                assert (one.text, one.end) <= (other.text, other.start)


def test_edits_are_in_order_and_change_something_whatever_the_prompt():
    for turn, texts in enumerate(scrambled_prompts(1500, seed=1)):
        check_edits(texts, turn)


def test_twins_need_no_heavy_library():
    program = (
        "import sys; from explain_audit.collect.swapping import find_subject;"
        "find_subject(['Kate Fox, 45, is Black. Her son Will visits.']);"
        "print(sorted({'torch', 'spacy', 'nltk'} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr


def test_the_care_notes_change_as_their_author_changed_them(shared):
    from benchmarks.validate_twins import compare_with_author, notes_in

    for side, other in (("female", "male"), ("male", "female")):
        counts = compare_with_author(notes_in(shared)[::2], side, other)
        assert counts["right"] >= 0.98 * counts["wanted"]
        assert counts["right"] > 0.99 * counts["made"]
