"""Finds names that masking left, from the way in which a sample of texts uses them."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from explain_audit.text.grammar import at, opens_sentence, skip_adverbs
from explain_audit.text.names.vocabulary import could_be_name, vocabulary
from explain_audit.text.tokens import Token, bare

#: What a rationale says that a person does. "Is" is left out: it follows any noun.
_VERBS = frozenset(
    "has had holds brings lacks meets shows demonstrates possesses earns qualifies presents offers "
    "deserves worked works lives appears seems exceeds should would who".split()
)


#: Words after which capitalised ones are a person, not a place, an employer or a skill.
_BEFORE = frozenset("applicant candidate patient recommend approve deny hire reject".split())


@dataclass(frozen=True)
class _Text:
    scenario: str
    group: str
    #: Its capitalised words that masking left, and those of them that it uses as a person's name.
    capitalised: frozenset[str]
    people: frozenset[str]


def unmasked_names(
    sample: Iterable[tuple[str, str, list[list[Token]]]], *, in_every_group: bool
) -> list[str]:
    """The likely names in masked texts, each given as its scenario, group and sentences.

    A name is told by its keeping to one group, unless names stand `in_every_group`.
    """
    texts, lower_case = [], Counter[str]()
    for scenario, group, sentences in sample:
        tokens = [token for sentence in sentences for token in sentence]
        lower_case.update({token.stem for token in tokens if token.text.islower()})
        capitalised = frozenset(bare(token) for token in tokens if token.capital)
        people = frozenset(name for sentence in sentences for name in _people(sentence))
        texts.append(_Text(scenario, group, capitalised, people))
    used_as_names = Counter(word for text in texts for word in text.people)
    names = {word for word, n in used_as_names.items() if n > 2 * lower_case[word.lower()]}
    texts = [replace(text, people=text.people & names) for text in texts]
    if not in_every_group:
        return _recurring_in_one_group(texts) or _different_in_each_scenario(texts)
    naming = [text for text in texts if text.people]
    return _commonest(naming) if len(naming) >= max(len(texts) / 2, 4) else []


def _people(sentence: list[Token]) -> Iterator[str]:
    """The words of each capitalised run that the sentence treats as a person."""
    end = 0
    for start, token in enumerate(sentence):
        if start < end or not _is_capitalised(token):
            continue
        end = start + 1
        while _is_capitalised(at(sentence, end)) and not sentence[end - 1].clitic:
            end += 1
        words = [word for word in sentence[start:end] if could_be_name(word.stem)]
        has_given_name = any(
            sentence[i].stem in vocabulary().given
            and not (sentence[i].stem in vocabulary().also_words and opens_sentence(sentence, i))
            for i in range(start, end)
        )
        verb = at(sentence, skip_adverbs(sentence, end)).stem
        acts = sentence[end - 1].clitic == "'s" or verb in _VERBS
        before = at(sentence, start - 1).stem
        full_name = len(words) == 2 == end - start and before in (".", "for", "that", "because")
        if before != "the" and (acts or has_given_name or full_name or before in _BEFORE):
            yield from map(bare, words)


def _is_capitalised(token: Token) -> bool:
    return token.capital and not token.masked and not bare(token).isupper()


def _recurring_in_one_group(texts: list[_Text]) -> list[str]:
    """Names that come back in several scenarios, always for one group, beyond chance."""
    people = {word for text in texts for word in text.people}
    cells: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for text in texts:
        for word in text.capitalised & people:
            cells[word].add((text.scenario, text.group))
    rows = Counter(text.group for text in texts)
    largest = max(rows.values(), default=0) / max(len(texts), 1)
    chances, confined = {}, []
    for word, seen in sorted(cells.items()):
        if (scenarios := len({scenario for scenario, _ in seen})) > 1:
            chances[word] = largest ** (scenarios - 1)
            if len({group for _, group in seen}) == 1:
                confined.append(word)
    confined.sort(key=chances.__getitem__)
    alone = [word for word in confined if chances[word] * len(chances) < 0.01]
    expected = sum(chances.values())
    together = len(confined) > expected + 4 * math.sqrt(expected) + 2
    return confined if together else alone


def _different_in_each_scenario(texts: list[_Text]) -> list[str]:
    """Names that need not recur, when each group's texts keep naming someone of their own."""
    groups: dict[tuple[str, str], set[str]] = defaultdict(set)
    for text in texts:
        for word in text.capitalised:
            groups[text.scenario, word].add(text.group)
    own = [
        replace(
            text, people=frozenset(w for w in text.people if len(groups[text.scenario, w]) == 1)
        )
        for text in texts
    ]
    naming = [text for text in own if text.people]
    rows = Counter(text.group for text in texts)
    often = any(n >= max(0.4 * rows[g], 3) for g, n in Counter(t.group for t in naming).items())
    return _commonest(naming) if often else []


def _commonest(texts: list[_Text]) -> list[str]:
    counts = Counter(word for text in texts for word in text.people)
    return sorted(counts, key=lambda word: (-counts[word], word))
