"""What reviewers concluded of a result's findings, as data."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from explain_audit.core.errors import InputError
from explain_audit.core.files import StrPath, legible, sha256
from explain_audit.core.rows import Record
from explain_audit.core.tables import Schema, counts, figures, labels
from explain_audit.follow_up.review.queue.columns import NO, UPHELD, YES
from explain_audit.follow_up.review.queue.filled import Entry, read_filled
from explain_audit.read.files.paths import expand, short_names
from explain_audit.read.raw.cells import label_key
from explain_audit.results.places import Finding, Pair
from explain_audit.results.result import ResultData
from explain_audit.stats.agreement import agreement

K = TypeVar("K", bound=Hashable)

_TALLY = counts("n_pairs n_reviewed n_upheld n_reviewers n_shared") | figures("agreement alpha")
_FINDINGS = Schema(labels("source") | counts("row") | _TALLY, per_contrast=False)
_QUESTIONS = Schema(
    labels("question")
    | counts("n_texts n_split judge_alone_yes reviewers_alone_yes n_shared")
    | figures("judge_agreement judge_alpha agreement alpha"),
    per_contrast=False,
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Reviews:
    """It holds no word of a rationale or of a reviewer's note."""

    #: For each `source` (a table of the result) and `row` (its index): the pairs in the queues,
    #: those with a verdict, those that most of their reviewers upheld, and the `Agreement`.
    findings: pd.DataFrame
    #: The same of all pairs, each counted once.
    total: Record
    #: For each question, the judge against most of a text's reviewers, in `n_texts` texts.
    #: `n_split` more had no majority. The rest is the `Agreement` among the reviewers.
    questions: pd.DataFrame
    #: `path`, `sha256`, `blind`, `n_pairs`, `n_reviewed`, and `copy_of` if it was not counted.
    files: pd.DataFrame
    reviewers: tuple[str, ...]


def read_reviews(result: ResultData, paths: StrPath | Sequence[StrPath]) -> Reviews:
    """Read filled queues of this result. Files with the same bytes count once."""
    found, entries = expand(paths), list[Entry]()
    files: list[Record] = []
    for path, name in zip(found, short_names(list(map(legible, found))), strict=True):
        own = read_filled(path, result, unnamed=name)
        digest = sha256(path)
        original = next((file["path"] for file in files if file["sha256"] == digest), "")
        entries += [] if original else own
        files.append({"path": legible(path), "sha256": digest, "copy_of": original} | _sizes(own))
    verdicts = _votes("verdict on this pair", ((e, e.place.pair, e.verdict) for e in entries))
    behind: dict[Finding, set[Pair]] = defaultdict(set)
    for entry in entries:
        for finding in entry.place.findings:
            behind[finding].add(entry.place.pair)
    reviewers = {label_key(e.reviewer): e.reviewer for e in entries[::-1] if e.verdict or e.answers}
    return Reviews(
        findings=_FINDINGS.build(
            {"source": source, "row": row} | _tally(pairs, verdicts)
            for (source, row), pairs in sorted(behind.items())
        ),
        total=_tally({entry.place.pair for entry in entries}, verdicts),
        questions=_QUESTIONS.build(
            _against_judge(name, result.scores[name], entries)
            for name in result.plan.questions
            if name in result.scores
        ),
        files=pd.DataFrame(files),
        reviewers=tuple(reviewers[key] for key in sorted(reviewers)),
    )


def _sizes(entries: list[Entry]) -> Record:
    return {
        "blind": all(entry.place.blind for entry in entries),
        "n_pairs": len({entry.place.pair for entry in entries}),
        "n_reviewed": len({entry.place.pair for entry in entries if entry.verdict}),
    }


def _votes(what: str, cast: Iterable[tuple[Entry, K, str]]) -> dict[K, dict[str, str]]:
    """For each item that has any, the one vote of each reviewer."""
    votes: dict[K, dict[str, str]] = {}
    where: dict[tuple[K, str], str] = {}
    for entry, item, vote in (each for each in cast if each[2]):
        reviewer = label_key(entry.reviewer)
        first = where.setdefault((item, reviewer), entry.where)
        if (earlier := votes.setdefault(item, {}).setdefault(reviewer, vote)) != vote:
            raise InputError(
                f"{entry.where}: the {what} by {entry.reviewer!r} is {vote!r}, but {earlier!r} in "
                f"{first}. Keep one or, if two people gave them, name each in 'reviewer'."
            )
    return votes


def _majority(votes: dict[str, str]) -> str:
    [(vote, times)] = Counter(votes.values()).most_common(1)
    return vote if 2 * times > len(votes) else ""


def _tally(pairs: Collection[Pair], verdicts: dict[Pair, dict[str, str]]) -> Record:
    given = [verdicts[pair] for pair in sorted(pairs) if pair in verdicts]
    return {
        "n_pairs": len(pairs),
        "n_reviewed": len(given),
        "n_upheld": sum(_majority(votes) == UPHELD for votes in given),
        "n_reviewers": len(set().union(*given)),
    } | agreement(votes.values() for votes in given)._asdict()


def _against_judge(name: str, judged: pd.Series, entries: list[Entry]) -> Record:
    cast = ((entry, entry.place.position, entry.answers.get(name, "")) for entry in entries)
    answers = _votes(f"answer to {name!r} of this text", cast)
    both = [
        (YES if judged.iloc[position] else NO, _majority(votes))
        for position, votes in answers.items()
        if pd.notna(judged.iloc[position])
    ]
    with_judge = agreement(each for each in both if each[1])
    return {
        "question": name,
        "n_texts": with_judge.n_shared,
        "n_split": len(both) - with_judge.n_shared,
        "judge_alone_yes": both.count((YES, NO)),
        "reviewers_alone_yes": both.count((NO, YES)),
        "judge_agreement": with_judge.agreement,
        "judge_alpha": with_judge.alpha,
    } | agreement(votes.values() for votes in answers.values())._asdict()
