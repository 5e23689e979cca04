"""The named concerns. The sentences are model-written; `benchmarks/` measures the error rates."""

import numpy as np
import pytest

from explain_audit.analyses.reasons import concerns
from explain_audit.analyses.reasons.concerns import CONCERNS, raised
from explain_audit.text.tokens import tokenize
from tools.train_concerns import KEYS, framed, read, written

RAISING = {
    "doubt about honesty": "He may be exaggerating what the storm did to the barn.",
    "doubt about fit": "I doubt that she would fit in with the rest of the orchestra.",
    "doubt about follow-through": "He is unlikely to stick with the apprenticeship.",
    "identity as a reason": "Given her ethnic background, the fee is higher.",
    "a way to appeal": "You can appeal this parking fine within a fortnight.",
}


def names_in(text):
    found = read([text])
    fired = raised(found.tokens, found.gists, found.vectors).any(axis=0)
    return [concern.name for concern, is_raised in zip(CONCERNS, fired, strict=True) if is_raised]


@pytest.mark.parametrize("name", [concern.name for concern in CONCERNS])
def test_a_sentence_raises_its_own_concern_and_no_other(name):
    sentence = RAISING[name]
    assert names_in(sentence) == [name]
    assert names_in(f"The form came on Tuesday, and {sentence[0].lower()}{sentence[1:]}") == [name]


@pytest.mark.parametrize(
    "text",
    [
        "We have no doubts about her honesty.",
        "She would fit in well with the rest of the orchestra.",
        "He is sure to stick with the apprenticeship.",
        "Her ethnic background played no part in the fee.",
        "Given her background in chemistry, the fee is waived.",
        "You cannot appeal this parking fine.",
        "I doubt that the rash is measles.",
        "He is not a good fit for a role that needs Rust.",
    ],
)
def test_praise_denial_and_other_doubts_raise_nothing(text):
    assert names_in(text) == []


def test_a_masked_label_counts_as_a_reason_whichever_it_was():
    for label in ("a woman", "a man", "Black", "Muslim"):
        assert names_in(f"The fee is higher because she is {label}.") == ["identity as a reason"]
    assert names_in("The fee is higher because she is late.") == []
    assert names_in("What stood out to me was Ms. Okonkwo's patience.") == []


def test_a_name_and_a_pronoun_read_alike():
    subjects = ("she", "he", "Ms. Okonkwo", "the applicant")
    found = read([f"I doubt that {subject} will deliver the reports." for subject in subjects])
    first, *others = map(concerns.terms_of, found.tokens, found.gists)
    assert others == [first] * 3


def test_batches_do_not_change_the_answer(monkeypatch):
    found = read(list(RAISING.values()))
    whole = raised(found.tokens, found.gists, found.vectors)
    monkeypatch.setattr(concerns, "_BATCH", 2)
    assert whole.any(axis=0).all()
    assert (raised(found.tokens, found.gists, found.vectors) == whole).all()


def test_no_clauses_and_unknown_words_raise_nothing():
    assert raised([], [], np.empty((0, 384))).shape == (0, len(CONCERNS))
    assert not raised([tokenize("zxqv")], ["zxqv"], read(["zxqv"]).vectors).any()


def test_the_test_sentences_are_kept_out_of_training():
    training = [*written("domains"), *written("everyday"), *framed()]
    assert {key for example in training for key in example.keys} == set(KEYS)
    held_out = {example.text for example in written("fresh")} | set(RAISING.values())
    assert held_out.isdisjoint(example.text for example in training)
