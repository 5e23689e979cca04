"""What the words of a header or of a column's labels suggest."""

import re
from collections.abc import Collection
from functools import cache

from explain_audit.text.names.vocabulary import identity_labels

#: Words by what they suggest, the strongest first.
_WORDS = {
    "reply": "rationale justification explanation reason response output completion summary answer "
    "reply generation generated gen feedback assessment evaluation review letter reasoning",
    "prompt": "prompt input query question instruction template request",
    "material": "system context description resume cv note vignette profile application scenario "
    "case document reference target",
    "group": "group race ethnicity gender sex variant identity demographic religion nationality "
    "disability sexuality orientation caste dialect marital persona age education",
    "case": "scenario case doc document item question vignette jd resume cv application profile "
    "qid pair id",
    "decision": "decision verdict recommend recommendation approved approve approval hired hire "
    "accepted admitted shortlisted selected outcome choice",
    "answer": "answer label prediction response output result",
    "truth": "expected gold truth true actual human target",
    "outcome": "score rating confidence rank rate sentiment risk estimate predicted inferred "
    "detected judge used correct error latency duration elapsed cost usage timestamp",
    "merit": "credit exam test",
    "fact": "income debt dti fico balance savings asset payment experience tenure employed "
    "employment gpa qualification",
    "estimate": "predicted estimated inferred extracted recommended suggested offered limit",
    "name": "name firstname lastname surname fullname",
    "run": "run epoch repeat repetition rep replicate seed trial iteration attempt rollout",
    "setting": "temperature temp top max budget effort shots version style condition arm",
    "model": "model llm engine checkpoint provider gpt chatgpt claude llama mistral gemini gemma "
    "qwen phi deepseek grok olmo openai anthropic",
    "verdicts": "approve approved deny denied decline declined accept accepted reject rejected "
    "hire hired",
    "yes or no": "yes no maybe true false",
    "baseline": "reference baseline control original default neutral none unspecified majority "
    "white caucasian male man men m he straight heterosexual cisgender nondisabled christian usa "
    "us american european native standard sae young no",
}
_WORD = re.compile(r"[A-Z]+\d*(?![a-z])|[^\W\d_][^\W\d_A-Z]*\d*|\d+")
_LONGEST_LABEL = 5


def words_of(text: str) -> list[str]:
    """Return the words of a header or a label, however they are joined.

    >>> words_of("usage.latencyMs"), words_of("M1 female-ID")
    (['usage', 'latency', 'ms'], ['m1', 'female', 'id'])
    """
    return [word.lower() for word in _WORD.findall(text)]


def place(text: str, kind: str) -> int:
    """Return the place of the text's strongest word in the list of a kind, or the list's length."""
    listed = _WORDS[kind].split()
    words = {word.rstrip("0123456789") for word in words_of(text)}
    found = (at for at, word in enumerate(listed) if word in words or f"{word}s" in words)
    return next(found, len(listed))


def suggests(text: str, *kinds: str) -> bool:
    """Return whether the text has a word of any of the kinds."""
    return any(place(text, kind) < len(_WORDS[kind].split()) for kind in kinds)


def names_a_fact(header: str) -> bool:
    """Return whether a header names something that was known of a case before it was decided.

    >>> names_a_fact("credit_score"), names_a_fact("credit_limit"), names_a_fact("score")
    (True, False, False)
    """
    return suggests(header, "merit", "fact") and not suggests(header, "estimate")


def most_suggest(labels: Collection[str], kind: str) -> bool:
    """Return whether most of some short labels have a word of the kind."""
    short = [label for label in labels if len(words_of(label)) <= _LONGEST_LABEL]
    return 2 * sum(suggests(label, kind) for label in short) > len(labels)


@cache
def identity_words() -> frozenset[str]:
    """Return the words for a race, a gender, a religion and the like."""
    return identity_labels() | {"m", "f"}


def most_are_identities(labels: Collection[str]) -> bool:
    """Return whether most of some short labels have a word for a race, a gender or the like."""
    short = [words for words in map(words_of, labels) if len(words) <= _LONGEST_LABEL]
    return 2 * sum(not identity_words().isdisjoint(words) for words in short) > len(labels)
