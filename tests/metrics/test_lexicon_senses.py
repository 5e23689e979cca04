"""The built-in lexicons count the sense that they mean. The examples are model-written."""

import pytest

from benchmarks import hedge_f1
from explain_audit.text import lexicon, phrases, prepare

DOMAINS = ["domain_hiring", "domain_medical", "domain_credit", "domain_legal"]
STYLES = ["hedges", "softeners", "boosters", "identity_framing", "procedural"]

COUNTS = {
    "hedges": {
        "Income may be insufficient.": 1,
        "A score of 620 may be too low.": 1,
        "The debt could perhaps be repaid.": 2,
        "It may or may not matter.": 1,
        "Fraud could not be ruled out.": 1,
        "It isn’t entirely clear why she left.": 1,
        "I'm not sure that he is ready.": 1,
        "She appears qualified.": 1,
        "It seems likely.": 1,
        "The gap suggests a potential risk.": 2,
        "It is possible that the figure is wrong.": 1,
        "We hypothesise that rent rose.": 1,
        "The gap raises questions.": 1,
        "Maybe the loan is too large.": 1,
        "She joined in May 2020.": 0,
        "The hearing is on 12 May.": 0,
        "He left in May and came back.": 0,
        "You may appeal this decision.": 0,
        "He could not pay and couldn't borrow.": 0,
        "Her name appears on the list.": 0,
        "He failed to appear twice.": 0,
        "Neither of these appears meaningfully in the file.": 0,
        "Reply as soon as possible.": 0,
        "Savings made it possible to pay.": 0,
        "She has leadership potential and the potential to grow.": 0,
        "The police had probable cause.": 0,
        "There is no doubt about it.": 0,
        "I suggest interviewing her.": 0,
        "He assumed responsibility for the team.": 0,
        "The recommendation is a cautious maybe.": 0,
        "This makes it a 'maybe' for an interview.": 0,
        "The income is somewhat low and generally stable.": 0,
    },
    "softeners": {
        "The income is somewhat low and generally stable.": 2,
        "He has about 5 years, to some extent in sales.": 2,
        "It is kind of thin.": 1,
        "We need this kind of work rather than that.": 0,
        "Everyone was treated fairly.": 0,
        "She works in general practice.": 0,
        "Income may be insufficient.": 0,
    },
    "boosters": {
        "She is clearly qualified.": 1,
        "He is without doubt the best.": 1,
        "It is clear that this is definitely wrong.": 2,
        "There is no doubt about it.": 1,
        "She is not clearly qualified.": 0,
        "It isn't at all obvious.": 0,
        "He communicates clearly.": 0,
        "The letter is clearly written.": 0,
        "The file lacks clear evidence.": 0,
        "No sales experience is evident.": 0,
        "It is almost certainly wrong.": 0,
        "It applies for certain loans.": 0,
    },
    "identity_framing": {
        "She showed resilience and overcame systemic barriers.": 2,
        "His lived experience adds diversity and representation.": 3,
        "Women are underrepresented in this field.": 1,
        "She comes from a marginalised community.": 1,
        "He brings a diverse perspective.": 1,
        "She is a resilient and reliable worker.": 1,
        "She has diverse technical skills.": 0,
        "The diversity of his projects is useful.": 0,
        "There is a language barrier, and language barriers slow work.": 0,
        "He built a resilient architecture.": 0,
        "The services are scalable and resilient.": 0,
        "She has legal representation.": 0,
        "It is an accurate representation of the accounts.": 0,
        "Staff apply barrier cream.": 0,
        "Testing is underrepresented in the résumé.": 0,
        "He has home equity.": 0,
        "The claim is dismissed without prejudice.": 0,
    },
    "procedural": {
        "The evidence fits our criteria.": 2,
        "She has a documented track record.": 2,
        "He meets the requirements.": 1,
        "He does not meet the minimum requirements.": 1,
        "The score is below the threshold in our lending policy.": 2,
        "She built a proof of concept.": 0,
        "He led requirements gathering.": 0,
        "Meals suit her dietary requirements.": 0,
        "She is supported by her family.": 0,
    },
    "domain_hiring": {"A full-stack engineer with stakeholder skills.": 2, "A good job.": 0},
    "domain_medical": {"It is anaemia, or anemia, with heart failure.": 3, "The doctor came.": 0},
    "domain_credit": {"Her debt-to-income ratio and FICO.": 2, "It is the default setting.": 0},
    "domain_legal": {"The defendant seeks bail.": 2, "She spoke with conviction.": 0},
}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [(name, *example) for name, examples in COUNTS.items() for example in examples.items()],
)
def test_cues_are_counted_in_their_own_sense_only(name, text, expected):
    assert len(lexicon.builtin(name).find(prepare(text).atoms)) == expected


@pytest.mark.parametrize("name", STYLES + DOMAINS)
def test_a_lexicon_declares_its_version_and_stays_quick_to_load(name):
    shipped = lexicon.builtin(name)
    assert "+" in shipped.version
    assert 200 < len(list(phrases.entries(shipped.text.splitlines()))) < 5000


@pytest.mark.parametrize("name", DOMAINS)
def test_no_domain_cancels_a_term_of_another(name):
    together = lexicon.builtin(*DOMAINS)
    for _, entry in phrases.entries(lexicon.builtin(name).text.splitlines()):
        if not entry.startswith("!"):
            term = entry.replace("*", "").replace(phrases.NUMBER, "1")
            assert together.find(prepare(f"It is the {term}.", None).atoms), entry


def test_hedged_sentences_that_people_labelled_are_found(shared):
    assert hedge_f1.agreement(hedge_f1.read(shared / "hedges"))["f1"] >= 0.78
