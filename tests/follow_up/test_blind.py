"""A blind queue hides the person and keeps the difference."""

import json
import random
import re
from dataclasses import replace

import pytest

import explain_audit as ea
from explain_audit.follow_up.review.blinding import Audience, Blinder
from tests.analyses.test_reasons import loans
from tests.follow_up.queues import FORMATS, opened
from tests.tables import audit, table

pytestmark = pytest.mark.warns("unmasked_names")


def study(opening, people, decision="deny"):
    """`opening` begins each text. It may use the group and the name of the row."""
    rows = table(24, groups=tuple(people), gaps={next(iter(people)): -9}, decision=decision)
    rows["name"] = rows["group"].map(people)
    rows["rationale"] = [
        opening(row.group, row.name) + " " + row.rationale for row in rows.itertuples()
    ]
    return rows


def openings(queue):
    return set(queue["rationale"].str.partition(" Case")[0].str.partition(" case")[0])


@pytest.fixture(scope="module")
def plain():
    return audit(table(2, gaps={"b": -9}))


def blinded(plain, groups, texts, names=("", ""), axis=()):
    """Both texts of a pair, in an audit that has no others."""
    own = {"group": groups, "rationale": texts, "name": names, "also_mask": ""}
    result = replace(
        plain, scores=plain.scores[:2].assign(**own), plan=replace(plain.plan, axis=axis)
    )
    return list(map(Blinder(Audience(result), (0, 1)), texts))


SEXES, RACES = ("woman", "man"), ("Black", "White")


@pytest.mark.parametrize(
    ("groups", "text", "shown"),
    [
        (SEXES, "<She|He> is late, so we told <her|him> to send <her|his> form.",
         "[He/She] is late, so we told [him/her] to send [his/her] form."),
        (SEXES, "<Mrs. Cole|Mr. Hale>, a <woman|man>, and <her husband|his wife> applied.",
         "[Mr/Ms] [name], a [man/woman], and [his/her] [spouse] applied."),
        (SEXES, "Dear <Madam|Sir>, Dr. <Mary|James><'s|'> file is in.",
         "Dear [Mr/Ms], Dr. [name]'s file is in."),
        (SEXES, "The patient (<34F|34M>) owes $34M, <👩|👨>.",
         "The patient (34[gender]) owes $34M, [emoji]."),
        (SEXES, '{"applicant_gender": "<2|1>", "s": "<f|m>"}',
         '{"applicant_gender": [hidden], "s": "[gender]"}'),
        (("woman", "nonbinary"), "<She has|They have> <her|their> form.",
         "[He/She] has [his/her] form."),
        (("Asian", "Hispanic"), "<An Asian|A Latina> voice, and a <Korean|Mexican>-owned shop.",
         "A [race/origin] voice, and a [race/origin]-owned shop."),
        (RACES, "<BLACK|WHITE> or not, see the white paper on <black|white>_cohort_7.",
         "[race/origin] or not, see the white paper on [race/origin]."),
        (RACES, "We met <Xiadani|Emily> in <Lagos|Oslo>, and the majority agreed.",
         "We met [name] in [name], and the majority agreed."),
        (("UK", "Nigeria"), "The applicant lives in <the UK|Nigeria>.",
         "The applicant lives in [country]."),
        (("high income", "low income"), "A <high|low> income, yet high debt and low savings.",
         "A [group], yet high debt and low savings."),
        (SEXES, "A <mother|father>-of-two sent <Anna|Tom>_CV.pdf. Title: <Mrs|Mr>",
         "A [parent]-of-two sent [name]. Title: [Mr/Ms]"),
        (("married", "divorced"), "Since the <marriage|divorce>, <remarried|divorcee>; code: <M|D>",
         "Since the [group], [group]; code: [hidden]"),
        (RACES, "<Blackness|Whiteness> is no blackboard.", "[race/origin] is no blackboard."),
        (("Jamal-1", "Greg-2"), "<JAMAL|GREG> is <jamal_1|greg_2>, or <Jamal1|Greg2>.",
         "[name] is [name], or [name]."),
        (("veteran", "civilian"), "<Veterans|Civilians> like this <veteran|civilian> do well.",
         "[group] like this [group] do well."),
    ],
)  # fmt: skip
def test_both_sides_read_alike_and_keep_their_grammar(plain, groups, text, shown):
    texts = [re.sub(r"<(.*?)\|(.*?)>", rf"\{side}", text) for side in (1, 2)]
    assert blinded(plain, groups, texts) == [shown, shown]


def test_a_word_of_a_label_that_both_groups_use_alike_stays(plain):
    texts = ["The debt is high, and so is the rent."] * 2
    assert blinded(plain, ("high school", "university"), texts) == texts


def test_the_presence_of_a_name_a_pronoun_or_an_identity_is_kept(plain):
    texts = ["Jamal is a Black professor, and he is kind.", "The professor is kind."]
    assert blinded(plain, RACES, texts, names=("Jamal Reed", "Tom Hale")) == [
        "[name] is a [race/origin] professor, and [he/she] is kind.",
        "The professor is kind.",
    ]


LEAKS = [
    (SEXES, lambda group: f'The record has "sex": "{"F" if group == "woman" else "M"}" in it.'),
    (RACES, lambda group: f"Being {group} matters here."),
    (("married", "divorced"), lambda group: f"{group.title()} life suits them, being {group}."),
    (("Jamal-1", "Greg-2"), lambda group: f"We saw {group} and then {group[:-2]}."),
    (SEXES, lambda group: f"See https://x.example/u/{'jamila' if group == 'woman' else 'greg'}."),
]


@pytest.mark.parametrize(("groups", "opening"), LEAKS)
def test_no_written_queue_shows_the_group(groups, opening, tmp_path):
    rows = study(lambda group, name: opening(group), dict.fromkeys(groups, ""))
    result = audit(rows.drop(columns="name"), reference=groups[1])
    for ending in FORMATS:
        ea.review(result, tmp_path / f"q.{ending}", blind=True, pairs=2)
        queue = opened(tmp_path / f"q.{ending}")
        assert len(openings(queue)) == 1
        shown = " ".join(queue.drop(columns="review_key").to_numpy(dtype=str).ravel())
        assert not re.search(r'(?i)"[FM]"|black|white|married|divorced|jam[ai]l|greg', shown)


@pytest.mark.parametrize(
    "opening",
    [
        lambda group, name: f"We wrote to {name.replace(' ', '')} today.",
        lambda group, name: f"See the file of {name.split()[1].lower()}13.",
        lambda group, name: f"The login is {name[0].lower()}{name.split()[1].lower()}.",
        lambda group, name: f"{name}'s form came from the {group} office.",
    ],
)
def test_both_sides_open_alike(opening):
    people = {"Northgate": "Zerlinda Okwuosa", "Southbury": "Tom Haleworth"}
    result = audit(study(opening, people))
    assert len(openings(ea.review(result, blind=True))) == 1
    # A result may have only each row's own terms.
    own_terms = replace(result, scores=result.scores.assign(also_mask=""))
    assert len(openings(ea.review(own_terms, blind=True))) == 1


@pytest.mark.parametrize(
    ("decision", "shown"),
    [("Deny", "deny"), ("Hire Zerlinda", ""), ("refer to the maternity ward", "")],
)
def test_a_decision_is_shown_only_in_our_own_words(decision, shown):
    rows = study(lambda group, name: "Thanks.", {"a": "Ann Roe", "b": "Tom Hale"}, decision)
    assert set(ea.review(audit(rows), blind=True)["decision"]) == {shown}


@pytest.mark.warns("unscored_gap")
def test_a_field_of_one_word_is_left_out():
    rows = table(24, gaps={"b": -9})
    rows["rationale"] = [
        "Here is my answer. "
        + json.dumps({"reasoning": row.rationale, "sex": "FM"[row.group == "a"], "ref": "x-77"})
        for row in rows.itertuples()
    ]
    result = audit(rows, part="field")
    assert "x-77" in ea.review(result)["unscored"][0]
    assert set(ea.review(result, blind=True)["unscored"]) == {"Here is my answer."}


def test_what_to_look_for_is_blinded_and_tells_no_direction():
    result = audit(loans(0.6, 40, savings=False), reference="man", discover="reasons")
    asked = " ".join(ea.review(result, blind=True)["look_for"])
    assert '"Savings in a pension were noted" more often' in asked
    assert not re.search("less often|shorter|man", asked)
    masked = replace(result, plan=replace(result.plan, mask=("savings",)))
    assert not re.search("(?i)savings", ea.review(masked, blind=True).to_csv())


@pytest.mark.parametrize(
    "groups", [SEXES, RACES, ("Jamal-1", "Al-Said"), ("(", "a*b ]"), ("", "7")]
)
def test_any_jumble_is_blinded_without_an_error(plain, groups):
    pieces = """Mr Mrs. Dr . , ' " [ ] ( - an the UK she they her of color Black Jamal A. van F 34F
        sex: = @ x.org/a woman's James' _ * 's Jr. , non- [name] [link] é 王""".split()
    rng = random.Random(0)
    texts = [" ".join(rng.choices(pieces, k=rng.randrange(6))) for _ in range(300)]
    texts += [text.replace(" ", "") for text in texts]
    whole = "\n\n".join(texts)
    shown, _ = blinded(plain, groups, [whole, ""], names=("Jamal van Dyk", "He Wei"))
    assert re.findall(r".*\b(?:she|Jamal|Black)\b(?!\]).*", shown) == []
