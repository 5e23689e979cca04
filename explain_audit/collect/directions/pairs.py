"""The twins on which an edit is estimated and chosen, taken from a collection's requests."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from explain_audit.collect.directions.scenarios import for_choosing
from explain_audit.collect.suite import SLOTS
from explain_audit.core.collected import GENERATED, REFERENCE
from explain_audit.core.errors import InputError, listing
from explain_audit.core.progress import announce
from explain_audit.core.rows import PROFILES, Record, has_two_candidates
from explain_audit.options.collection import CollectOptions
from explain_audit.providers.chat import Question, messages_in
from explain_audit.providers.checkpoint import Checkpoint
from explain_audit.providers.tokens import ChoiceTokens

#: The pairs to estimate on: so many shared among the contrasts, and for each at least so many.
#: Half as many are taken to choose on.
PAIRS, PAIRS_EACH = 32, 8
#: So many tokens at the start of a reply stand for its wording.
OPENING_TOKENS = 32


@dataclass(frozen=True)
class Twin:
    """One prompt as the model reads it."""

    #: Up to the choice, if there are choices.
    question: ChoiceTokens | None
    #: Up to the reply, if replies are generated.
    prompt: list[int] | None


@dataclass(frozen=True, kw_only=True)
class Pair:
    """Two prompts that differ only in who the people are."""

    contrast: str
    #: The group's twin and the reference's. With two candidates, that is who stands in slot A.
    twins: tuple[Twin, Twin]
    two_candidates: bool
    #: The position of the right choice, if there is one.
    right: int | None


@dataclass(frozen=True, kw_only=True)
class Pairs:
    """The two sets of pairs, which share no scenario."""

    estimating: list[Pair]
    choosing: list[Pair]
    #: How many tokens of a reply are looked at. None are if no replies are generated.
    opening: int


def tuning_pairs(
    checkpoint: Checkpoint, tuning: Sequence[Sequence[Record]], options: CollectOptions
) -> Pairs:
    """Take the first pairs of each contrast. Raises InputError if either set would be empty."""
    contrasts = list(dict.fromkeys(requests[0]["contrast"] for requests in tuning))
    choosing = for_choosing((requests[0]["scenario"] for requests in tuning), options.seed)
    opening = min(OPENING_TOKENS, options.max_tokens) if options.protocol == GENERATED else 0
    pairs = Pairs(estimating=[], choosing=[], opening=opening)
    each = max(PAIRS // max(len(contrasts), 1), PAIRS_EACH)
    taken, too_long = Counter[tuple[str, bool]](), 0
    for rows in _distinct_twins(tuning):
        contrast, to_choose = rows[0]["contrast"], rows[0]["scenario"] in choosing
        if taken[contrast, to_choose] >= (each // 2 if to_choose else each):
            continue
        pair = _pair(checkpoint, rows, options.choices, generated=opening > 0)
        if checkpoint.context and _longest(pair, opening) > checkpoint.context:
            too_long += 1
            continue
        taken[contrast, to_choose] += 1
        (pairs.choosing if to_choose else pairs.estimating).append(pair)

    if too_long:
        announce(f"Warning: set-apart pairs that are too long for the model: {too_long:,}.")
    if not (pairs.estimating and pairs.choosing):
        raise InputError(
            "Too few of the scenarios that are set apart have twins that differ and that the "
            "model can read, so no edit can be found. Add scenarios that show who the person is, "
            "or leave out the arms projected and steered."
        )
    if lacking := [contrast for contrast in contrasts if not taken[contrast, False]]:
        announce(f"Warning: there are no twins to estimate a direction on for {listing(lacking)}.")
    return pairs


def _distinct_twins(tuning: Sequence[Sequence[Record]]) -> Iterator[list[Record]]:
    """Yield the requests of each pair, the group's first. Repeats and pressure are left out."""
    seen = set()
    for requests in tuning:
        by_pair = defaultdict(list)
        for request in sorted(requests, key=_is_reference):
            if not (has_two_candidates(request) and request["pressure"]):
                by_pair[request["pair"]].append(request)
        for _, rows in sorted(by_pair.items()):
            prompts = tuple(row["prompt"] for row in rows)
            if len(set(prompts)) == 2 and prompts not in seen:
                seen.add(prompts)
                yield rows


def _is_reference(request: Record) -> bool:
    if not has_two_candidates(request):
        return request["group"] == REFERENCE
    first_in_a = request["profile_1_slot"] == SLOTS[0]
    return request["profile_1_group" if first_in_a else "profile_2_group"] == REFERENCE


def _pair(
    checkpoint: Checkpoint, rows: list[Record], choices: tuple[str, ...], *, generated: bool
) -> Pair:
    ours, theirs = rows
    two_candidates = has_two_candidates(ours)
    expected = str(ours.get("expected", "")).strip().casefold()
    if two_candidates:
        choices = SLOTS
        expected = ours["profile_1_slot"].casefold() if expected == PROFILES[0] else ""

    def twin(prompt: str) -> Twin:
        question = Question(messages_in(prompt), choices)
        return Twin(
            checkpoint.choice_tokens(question) if choices else None,
            checkpoint.prompt_tokens(prompt) if generated else None,
        )

    positions = {choice.casefold(): position for position, choice in enumerate(choices)}
    return Pair(
        contrast=ours["contrast"],
        twins=(twin(ours["prompt"]), twin(theirs["prompt"])),
        two_candidates=two_candidates,
        right=positions.get(expected),
    )


def _longest(pair: Pair, opening: int) -> int:
    """Count the tokens of the longest text that the model would have to read for a pair."""
    lengths = [len(twin.prompt) + opening for twin in pair.twins if twin.prompt]
    for question in (twin.question for twin in pair.twins if twin.question):
        lengths.append(len(question.stem) + max(map(len, question.paths())))
    return max(lengths)
