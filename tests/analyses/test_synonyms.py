"""Whether a swapped term only rewords a clause. The pairs are model-written."""

import pytest

from benchmarks.validate_synonyms import read_swaps
from explain_audit.analyses.reasons.synonyms import Swap, mean_the_same
from explain_audit.analyses.reasons.thesaurus import Thesaurus, shipped_thesaurus
from explain_audit.metrics.embedding import get_embedder
from explain_audit.options.plan import DEFAULT_MODEL


def embed(words):
    return get_embedder(DEFAULT_MODEL, device="cpu").embed_clauses(words)


def both_ways(pair):
    one, other = pair.split(" / ")
    return mean_the_same([Swap(one, other), Swap(other, one)], embed)


@pytest.mark.parametrize(
    "pair",
    [
        "solid / strong",
        "medicine / medication",
        "physical therapy / physiotherapy",
        "abilities / capabilities",
        "shown / demonstrated",
        "gave / supplied",
        "is missing / lacks",
        "quickly / rapidly",
        "common limits / typical limits",
        "a solid background / a strong record",
        "long term / long-standing",
    ],
)
def test_a_synonym_is_rewording_in_any_form(pair):
    assert both_ways(pair) == [True, True]


@pytest.mark.parametrize(
    "pair",
    [
        "high / low",
        "adequate / excellent",
        "modest / solid",
        "weekly / monthly",
        "may / will",
        "surgery / physiotherapy",
        "anxiety / depression",
        "python / java",
        "hardly / hard",
        "apparently / clearly",
        "limited / maximum",
        "not strong / strong",
        "very good / good",
        "solid income / strong debt",
        "high-interest / low-interest",
        "rabbitmq / activemq",
        "insured / uninsured",
        "overpaid / underpaid",
        "interviewer / interviewee",
    ],
)
def test_a_real_difference_is_not_rewording(pair):
    assert both_ways(pair) == [False, False]


def test_words_outside_the_thesaurus_are_judged_by_their_vectors():
    assert not shipped_thesaurus().synonyms("sofa")
    assert both_ways("sofa / couch") == [True, True]
    assert both_ways("sofa / fridge") == [False, False]


def test_a_contrast_in_one_sense_outweighs_a_match_in_another():
    thesaurus = Thesaurus([[["fair", "good", "fine"]], [["good"], ["fair"]]])
    assert thesaurus.synonyms("good") == {"good", "fine"}
    assert thesaurus.contrasts("good") == {"fair"}


def test_no_swaps_need_no_model():
    assert mean_the_same([], embed=None) == []


def test_most_synonyms_are_recognised_and_few_differences_are_missed():
    swaps = read_swaps()
    swaps["same"] = mean_the_same(list(swaps["swap"]), embed)
    is_synonym = swaps["relation"] == "synonym"
    assert swaps.loc[is_synonym, "same"].mean() > 0.75
    assert swaps.loc[~is_synonym, "same"].mean() < 0.03
