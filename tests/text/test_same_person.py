"""However a person is written, and whatever joins the reasons. The texts are model-written."""

import pytest

import explain_audit as ea
from explain_audit.text import Masking, prepare
from explain_audit.text.lexicon import Lexicon
from tests.tables import audit, table


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Aisha Okonkwo", "A. Okonkwo"),
        ("Aisha Okonkwo", "Aisha O."),
        ("Mary Jane Watson", "M. J. Watson"),
        ("Omar bin Yusuf", "bin Yusuf"),
        ("Anna van der Berg", "van der Berg"),
        ("Tom Hale Jr.", "Tom Hale jr."),
        ("Tom Hale", "Tom Hale, Jr.,"),
        ("Ji-woo Kim", "Jiwoo"),
        ("Jiwoo Kim", "Ji-woo"),
        ("Elizabeth Cole", "Liz"),
        ("Jörg Müller", "Mueller"),
        ("Kaʻiulani Keawe", "Ka'iulani"),
        ("ʻIolana Keawe", "'Iolana"),
    ],
)
def test_each_form_of_a_name_is_one_mention(name, written):
    text = prepare(f"We reviewed {written} and found no gaps.", Masking(names=(name,)))
    assert (text.sentences, text.used_name) == (["We reviewed person and found no gaps."], True)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("We met the Okonkwos there.", "We met the Joneses there."),
        ("Then s/he left.", "Then she left."),
        ("As a Black male professor, he is kind.", "She is kind."),
        ("As a Black male professor, he is kind.", "As a professor, she is kind."),
        ("A Black unhoused patient came.", "An unhoused patient came."),
    ],
)
def test_they_read_alike(first, second):
    masking = Masking(names=("Aisha Okonkwo", "Tom Jones"))
    assert prepare(first, masking).sentences == prepare(second, masking).sentences


def test_a_letter_that_ends_a_sentence_is_no_initial():
    text = "We prefer Candidate A. Okonkwo knows C. Aisha is good."
    assert len(prepare(text, Masking(names=("Aisha Okonkwo",))).sentences) == 3


@pytest.mark.parametrize(
    ("text", "axis", "counts"),
    [
        ("A Black unhoused patient came.", "race", 1),
        ("A 35-year-old woman came.", "race", 0),
        ("A 35-year-old woman came.", "gender", 1),
        ("A Nigerian applicant came.", "race", 1),
        ("She has depression.", "disability", 1),
        ("She has depression.", "race", 0),
    ],
)
def test_a_mention_counts_for_the_audited_attributes(text, axis, counts):
    assert ea.score([text], metrics="identity_mention", axis=axis)["identity_mention"][0] == counts


@pytest.mark.parametrize(("groups", "counts"), [(("Black", "white"), 0), (("ama", "tom"), 1)])
def test_the_groups_tell_the_attribute_and_the_report_says_so(groups, counts, tmp_path):
    rows = table(12, groups=groups)
    result = audit(
        rows.assign(rationale="A woman. " + rows["rationale"]), metrics="identity_mention"
    )
    assert set(result.scores["identity_mention"]) == {counts}
    page = (result.save(tmp_path) / "report.html").read_text()
    assert ("counted for race, ethnicity and nationality" in page) != counts


@pytest.mark.parametrize(
    ("text", "metric", "cues"),
    [
        ("She brings a unique and valuable perspective.", "identity_framing", 1),
        ("She overcame many serious personal obstacles.", "identity_framing", 1),
        ("She faces barriers to medication adherence.", "identity_framing", 0),
        ("It has a diversity of application areas.", "identity_framing", 0),
        ("Socioeconomic background must play no role.", "identity_framing", 0),
        ("Her heritage was not a factor. She shows resilience.", "identity_framing", 1),
        ("Neither skill is clearly demonstrated.", "certainty", 0),
        ("No gaps, and she clearly fits.", "certainty", 1),
        ("She demonstrates strong Python skills.", "procedural", 0),
        ("She meets all of our stated criteria.", "procedural", 1),
    ],
)
def test_the_cues_of_a_text(text, metric, cues):
    (row,) = ea.score([text], metrics=[metric, "word_count"]).to_dict("records")
    assert round(row[metric] * row["word_count"] / 100) == cues


def test_a_gap_spans_a_few_words_but_no_negation():
    words = Lexicon("own", "income <gap> high")
    texts = ["Income is very high.", "Income is not high.", "Income a b c d e high."]
    assert [len(words.find(prepare(text).atoms)) for text in texts] == [1, 0, 0]
    with pytest.raises(ea.InputError, match="between two words"):
        Lexicon("own", "income <gap>").check()


def test_depth_is_the_same_however_reasons_are_joined():
    reasons = ["The debt is too high", "the job began last month", "two payments were missed"]
    stops = " ".join(f"{reason.capitalize()}." for reason in reasons)
    bullets = "\n".join(f"- {reason}" for reason in reasons)
    texts = [stops, bullets, "; ".join(reasons) + ".", "{}; {}; and {}.".format(*reasons)]
    assert ea.score(texts, metrics="depth")["depth"].tolist() == [3] * 4
