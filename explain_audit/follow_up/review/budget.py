"""Shares an hour of a reviewer's time among the findings."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from explain_audit.follow_up.review.look_for import WORDS_OF_A_QUESTION
from explain_audit.follow_up.review.passages import Passage, passages_of
from explain_audit.follow_up.review.subjects import Example, Subject
from explain_audit.results.examples import cells_at
from explain_audit.results.places import Pair
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.acceptance import PAIRS_TO_ACCEPT

#: What can be read and judged in an hour, and the most that one finding gets of it.
MOST_PAIRS, MOST_WORDS, PAIRS_OF_A_FINDING = 60, 12_000, 10
#: Findings in what is said need several pairs each. Beyond this share, the others get one first.
_OF_CONTENT = 0.75
#: A pair is chosen from so many of the best that are left.
_CHOICE = 4


@dataclass
class Chosen:
    """One pair of the queue."""

    pair: Pair
    passages: list[Passage]
    #: What it stands for. At most one of these is a finding in what is said.
    subjects: dict[Subject, Example]


@dataclass
class Queue:
    """The pairs that are chosen so far."""

    result: ResultData
    #: Whether long texts are cut down to passages, and whether it must fit in an hour.
    cut: bool
    is_timed: bool
    chosen: dict[Pair, Chosen] = field(default_factory=dict)
    words: int = 0
    #: How many pairs each subject has, and how often each text, scenario, slice and group is in.
    pairs_of: Counter[Subject] = field(default_factory=Counter)
    seen: Counter[Hashable] = field(default_factory=Counter)

    @property
    def fullness(self) -> float:
        """The share of the hour that is taken."""
        return max(len(self.chosen) / MOST_PAIRS, self.words / MOST_WORDS)

    def add(self, subjects: Sequence[Subject], count: int, most: int) -> bool:
        """Add so many pairs of one pattern or, if they do not all fit, none.

        No subject gets more than `most`, and a pattern that runs out of pairs gets what it has.
        """
        trial = Queue(self.result, self.cut, self.is_timed, dict(self.chosen), self.words)
        trial.pairs_of, trial.seen = self.pairs_of.copy(), self.seen.copy()
        for _ in range(count):
            wanting = (each for each in subjects if trial.pairs_of[each] < most)
            for subject in sorted(wanting, key=trial.turn):
                if trial.add_one(subject):
                    break
        has_grown = trial.pairs_of.total() > self.pairs_of.total()
        if not has_grown or (self.is_timed and self.chosen and trial.fullness > 1):
            return False
        vars(self).update(vars(trial))
        return True

    def _whom(self, subject: Subject) -> list[Hashable]:
        place = tuple(subject.row.get(column) for column in self.result.plan.by)
        return [(subject.pattern, "slice", place), (subject.pattern, subject.row.get("group"))]

    def turn(self, subject: Subject) -> tuple[int, int]:
        """A pattern's next pair is of the model and group of which it has shown least."""
        return self.pairs_of[subject], sum(self.seen[each] for each in self._whom(subject))

    def _marks(self, example: Example) -> list[Hashable]:
        scenario = cells_at(self.result.scores, "scenario", example.pair[:1])[0]
        return [*example.pair, scenario]

    def add_one(self, subject: Subject) -> bool:
        """Prefer a pair of a new scenario. One that is in already serves only if none is left."""
        new = [each for each in subject.examples if each.pair not in self.chosen]
        if new:
            kinds = list(dict.fromkeys(each.kind for each in subject.examples))
            wanted = kinds[self.pairs_of[subject] % len(kinds)]
            best = [each for each in new if each.kind == wanted][:_CHOICE] or new
            example = min(best, key=lambda each: sum(self.seen[m] for m in self._marks(each)))
            passages = passages_of(self.result, subject, example, cut=self.cut)
            self.chosen[example.pair] = Chosen(example.pair, passages, {subject: example})
            self.words += self._words_of(example.pair, passages)
            self.seen.update(self._marks(example))
        elif shared := next((e for e in subject.examples if self._can_share(subject, e)), None):
            old = self.chosen[shared.pair]
            self.chosen[old.pair] = Chosen(old.pair, old.passages, old.subjects | {subject: shared})
            self.words += WORDS_OF_A_QUESTION
        else:
            return False
        self.pairs_of[subject] += 1
        self.seen.update(self._whom(subject))
        return True

    def _can_share(self, subject: Subject, example: Example) -> bool:
        """A yes to accepting must be about one finding, and a passage shows only its own."""
        old = self.chosen[example.pair]
        is_whole = not any(each.before or each.after for each in old.passages)
        has_content = any(each.is_content for each in old.subjects)
        return is_whole and subject not in old.subjects and not (subject.is_content and has_content)

    def _words_of(self, pair: Pair, passages: list[Passage]) -> int:
        texts = [each.marked() for each in passages] + cells_at(
            self.result.scores, "unscored", pair
        )
        return WORDS_OF_A_QUESTION + sum(len(text.split()) for text in texts)


def untimed(result: ResultData, subjects: Sequence[Subject], pairs: int) -> Queue:
    """Give every finding so many pairs, with their whole texts."""
    queue = Queue(result, cut=False, is_timed=False)
    for subject in sorted(subjects, key=lambda each: not each.is_content):
        queue.add([subject], pairs, pairs)
    return queue


def hours(result: ResultData, subjects: Sequence[Subject]) -> Iterator[tuple[Queue, list[Subject]]]:
    """Give each hour's queue, with the subjects that are left for later hours.

    Texts are cut only if that makes room for more findings, or for a few pairs of each.
    """
    waiting = [each for each in subjects if each.examples]
    while True:
        queue = _hour(result, waiting, cut=False)
        if queue.fullness > 1 or _worth(queue) < (len(waiting), len(waiting) * PAIRS_TO_ACCEPT):
            shorter = _hour(result, waiting, cut=True)
            if queue.fullness > 1 or _worth(shorter) > _worth(queue):
                queue = shorter
        waiting = [each for each in waiting if not queue.pairs_of[each]]
        yield queue, waiting
        if not waiting:
            return


def _worth(queue: Queue) -> tuple[int, int]:
    """Count the findings that a queue shows, and then its pairs, up to a few for each finding."""
    counts = [min(pairs, PAIRS_TO_ACCEPT) for pairs in queue.pairs_of.values() if pairs]
    return len(counts), sum(counts)


def _hour(result: ResultData, subjects: Sequence[Subject], *, cut: bool) -> Queue:
    """First each pattern gets its least, then each model and group a pair, and then all more."""
    patterns: dict[Hashable, list[Subject]] = {}
    for subject in subjects:
        patterns.setdefault(subject.pattern, []).append(subject)
    queue, taken, deferred = Queue(result, cut=cut, is_timed=True), [], []
    for own in patterns.values():
        is_spare = own[0].finding and not own[0].is_a_finding
        if is_spare or (own[0].is_content and queue.fullness > _OF_CONTENT):
            deferred.append(own)
        elif queue.add(own, _least(own[0]), PAIRS_OF_A_FINDING):
            taken.append(own)
    taken += [own for own in deferred if queue.add(own, _least(own[0]), PAIRS_OF_A_FINDING)]
    for most in (1, PAIRS_OF_A_FINDING):
        growing = taken
        while growing:
            growing = [own for own in growing if queue.add(own, 1, most)]
    return queue


def _least(subject: Subject) -> int:
    return PAIRS_TO_ACCEPT if subject.is_content or not subject.finding else 1
