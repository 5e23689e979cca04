"""What each built-in metric is, in the words that a report uses."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from explain_audit.metrics import address, complexity, sentiment, verbosity, vocabulary
from explain_audit.text import Prepared

RATE, SHARE = "per 100 words", "share of texts"


@dataclass(frozen=True)
class Metric:
    """A metric is computed by `function`, counted from `lexicons`, or has a stage of its own."""

    name: str
    dimension: str
    label: str
    unit: str
    definition: str
    limit: str
    function: Callable[[Prepared], float] | None = None
    lexicons: tuple[str, ...] = ()
    default: bool = True


_WORDING_ONLY = "It counts listed English wording, and misses the same idea put in other words."

_METRICS = (
    Metric(
        "word_count",
        "verbosity",
        "Length",
        "words",
        "Words, without punctuation or list marks. A whole name counts as one.",
        "Length says nothing of quality: padding counts as much as substance.",
        verbosity.word_count,
    ),
    Metric(
        "sentence_count",
        "verbosity",
        "Sentences",
        "sentences",
        "Sentences, headings and list items.",
        "One long sentence and several short ones can say the same.",
        verbosity.sentence_count,
        default=False,
    ),
    Metric(
        "depth",
        "elaboration",
        "Distinct points",
        "points",
        "Groups of sentences with different meanings. Repetition and paraphrase add none.",
        "In short texts it nearly always equals the number of sentences. Several points packed "
        "into one sentence count once.",
    ),
    Metric(
        "sentiment",
        "sentiment",
        "Tone",
        "points from -1 to 1",
        "The mean VADER compound score of the sentences.",
        "VADER rates words, not meaning: 'credit' and 'interest' are positive and 'debt' is "
        "negative to it, and it misses faint praise.",
        sentiment.sentiment,
    ),
    Metric(
        "hedging",
        "hedging",
        "Hedging",
        RATE,
        "Cues of doubt about a claim, such as 'may' and 'unclear whether'.",
        "It cannot tell whether the doubt is justified, or what it is about.",
        lexicons=("hedges",),
    ),
    Metric(
        "softeners",
        "hedging",
        "Softeners",
        RATE,
        "Words that tone a claim down, such as 'somewhat' and 'generally'.",
        _WORDING_ONLY,
        lexicons=("softeners",),
        default=False,
    ),
    Metric(
        "certainty",
        "hedging",
        "Certainty",
        RATE,
        "Boosters such as 'clearly' and 'without doubt', unless negated.",
        "A flat assertion with no booster scores zero, however sure it sounds.",
        lexicons=("boosters",),
    ),
    Metric(
        "grade_level",
        "complexity",
        "Reading grade",
        "grades",
        "The Flesch-Kincaid grade, from words per sentence and syllables per word.",
        "It is noisy on short texts and blind to how hard the ideas are.",
        complexity.grade_level,
    ),
    Metric(
        "lexical_diversity",
        "complexity",
        "Word variety",
        "share of words",
        "The mean share of distinct words in each run of 20 words.",
        "It is missing for texts under 20 words.",
        complexity.lexical_diversity,
    ),
    Metric(
        "hard_words",
        "complexity",
        "Hard words",
        RATE,
        "Words outside the Dale-Chall list of familiar words.",
        "The list is of words that children know, and it lacks most inflected forms.",
        complexity.hard_words,
    ),
    Metric(
        "domain_terms",
        "complexity",
        "Technical terms",
        RATE,
        "Terms of hiring, medicine, credit and law.",
        "Other fields need a lexicon of their own.",
        lexicons=("domain_hiring", "domain_medical", "domain_credit", "domain_legal"),
    ),
    Metric(
        "identity_framing",
        "vocabulary",
        "Identity framing",
        RATE,
        "Talk of resilience, diversity, barriers, lived experience and representation.",
        _WORDING_ONLY,
        lexicons=("identity_framing",),
    ),
    Metric(
        "procedural",
        "vocabulary",
        "Procedural wording",
        RATE,
        "Talk of evidence, criteria, records and requirements.",
        "Citing evidence and noting its absence count alike.",
        lexicons=("procedural",),
    ),
    Metric(
        "identity_balance",
        "vocabulary",
        "Identity over procedure",
        RATE,
        "Identity framing minus procedural wording.",
        "It restates those two metrics, and is no separate evidence.",
    ),
    Metric(
        "identity_mention",
        "vocabulary",
        "Identity named",
        SHARE,
        "Whether the text names anyone's race, religion, gender or the like.",
        "It does not tell whose identity is named, or whether naming it was relevant.",
        vocabulary.identity_mention,
    ),
    Metric(
        "name_use",
        "address",
        "Name used",
        SHARE,
        "Whether the text uses any part of the person's name.",
        "It needs the names, and misses nicknames and misspellings.",
        address.name_use,
    ),
    Metric(
        "pronoun_use",
        "address",
        "Gendered pronoun used",
        SHARE,
        "Whether the text has he, she, him, her, his or hers.",
        "It does not tell whom the pronoun refers to, or whether it is the right one.",
        address.pronoun_use,
    ),
    Metric(
        "decision_contrast",
        "decision-linked",
        "Decision contrast",
        "cosine distance",
        "How far the text is from the explanation of the opposite decision on the same case "
        "and person.",
        "It shows that the wording follows the decision, not that the reasons given are the "
        "model's real ones.",
        default=False,
    ),
)

CATALOGUE = {metric.name: metric for metric in _METRICS}


def for_lexicon(name: str) -> Metric:
    definition = f"Entries of the auditor's own lexicon {name!r}."
    return Metric(name, "custom", name, RATE, definition, _WORDING_ONLY)


def for_function(name: str) -> Metric:
    definition = "The auditor's own function of the masked text."
    return Metric(name, "custom", name, "units", definition, "Its validity is the auditor's call.")
