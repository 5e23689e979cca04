"""What reviewers concluded of a result's findings, as data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from explain_audit.core.rows import Record
from explain_audit.core.tables import Schema, counts, figures, labels
from explain_audit.follow_up.review.queue.columns import question_id
from explain_audit.read.raw.cells import label_key
from explain_audit.results.places import Finding
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import NO, VERDICTS, YES, Entry, Judgement, PairId
from explain_audit.results.reviewed.acceptance import Acceptance, acceptances
from explain_audit.results.reviewed.identity import Bearing
from explain_audit.stats.agreement import agreement

#: For each verdict, the column that counts it.
COUNTED_IN = {verdict: f"n_{verdict.replace(' ', '_')}" for verdict in VERDICTS}

_FINDINGS = Schema(
    labels("source")
    | counts("row n_pairs n_reviewed n_reviewers")
    | counts(" ".join(COUNTED_IN.values()))
    | counts("n_shared")
    | figures("agreement alpha"),
    per_contrast=False,
)
_NOTES = Schema(
    labels("source")
    | counts("row")
    | labels("reviewer path")
    | counts("pair")
    | labels("verdict note"),
    per_contrast=False,
)
_QUESTIONS = Schema(
    labels("question")
    | counts("n_texts n_split judge_alone_yes reviewers_alone_yes n_shared")
    | figures("judge_agreement judge_alpha agreement alpha"),
    per_contrast=False,
)

Standing = Sequence[tuple[Entry, Judgement]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Reviews:
    """The reviews that bear on a result, added up over all reviewers and files."""

    #: For each `source` (a table of the result) and `row` (its index): the pairs in the queues,
    #: those with a verdict, how often each verdict was given, and the `Agreement`.
    findings: pd.DataFrame
    #: The same of all pairs, each counted once.
    total: Record
    #: Each note, with its finding, reviewer, file, the number of its pair there, and its verdict.
    #: A note on a pair that is of no finding has a blank `source`.
    notes: pd.DataFrame
    #: For each question, the judge against most of a text's reviewers, in `n_texts` texts.
    #: `n_split` more had no majority. The rest is the `Agreement` among the reviewers.
    questions: pd.DataFrame
    #: `path`, `sha256`, `recorded`, `blind`, `reviewers`, and `copy_of` if it was not counted.
    files: pd.DataFrame
    reviewers: tuple[str, ...]
    #: Each yes to accepting a finding, with what came of it.
    acceptances: tuple[Acceptance, ...]
    #: The pairs that were reviewed, but whose texts or finding this result does not have.
    n_not_applying: int


def reviews_of(result: ResultData) -> Reviews | None:
    """Add up the reviews that are kept with a result. There are none until a queue is read back."""
    standing = result.review_log.standing
    if not standing:
        return None
    bearing = Bearing(result, (judgement for _, judgement in standing))
    applying = [(entry, each) for entry, each in standing if bearing.applies(each)]
    judgements = [each for _, each in applying]
    behind: dict[Finding, list[Judgement]] = defaultdict(list)
    for judgement in judgements:
        if judgement.finding:
            behind[bearing.findings[judgement.finding]].append(judgement)
    reviewed = {each.pair for _, each in standing if not each.is_blank}
    return Reviews(
        findings=_FINDINGS.build(
            {"source": source, "row": row} | _tally(behind[source, row])
            for source, row in sorted(behind)
        ),
        total=_tally(judgements),
        notes=_NOTES.build(_notes(applying, bearing)),
        questions=_QUESTIONS.build(
            _against_judge(result, name, judgements, bearing)
            for name in result.plan.questions
            if name in result.scores
        ),
        files=pd.DataFrame(_files(result, applying), columns=_OF_A_FILE),
        reviewers=_reviewers(judgements),
        acceptances=tuple(acceptances(result)),
        n_not_applying=len(reviewed - {each.pair for each in judgements if not each.is_blank}),
    )


def _reviewers(judgements: Iterable[Judgement]) -> tuple[str, ...]:
    names = {label_key(each.reviewer): each.reviewer for each in judgements if not each.is_blank}
    return tuple(names[key] for key in sorted(names))


def _tally(judgements: Sequence[Judgement]) -> Record:
    """A pair that stands for several findings has one verdict from each reviewer: the latest."""
    votes: dict[PairId, dict[str, str]] = defaultdict(dict)
    for each in judgements:
        if each.verdict:
            votes[each.pair][label_key(each.reviewer)] = each.verdict
    given = Counter(verdict for own in votes.values() for verdict in own.values())
    return {
        "n_pairs": len({each.pair for each in judgements}),
        "n_reviewed": len(votes),
        "n_reviewers": len(set().union(*votes.values())),
        **{column: given[verdict] for verdict, column in COUNTED_IN.items()},
    } | agreement(own.values() for own in votes.values())._asdict()


def _notes(applying: Standing, bearing: Bearing) -> Iterator[Record]:
    """A note on a pair of several findings is listed once, under the first."""
    seen = set()
    for entry, each in applying:
        if each.note and (said := (each.reviewer, each.pair, each.note)) not in seen:
            seen.add(said)
            source, row = bearing.findings.get(each.finding, ("", -1))
            where = {"source": source, "row": row, "path": entry.path, "pair": each.number}
            yield where | {"reviewer": each.reviewer, "verdict": each.verdict, "note": each.note}


_OF_A_FILE = ["path", "sha256", "recorded", "blind", "copy_of", "reviewers"]


def _files(result: ResultData, applying: Standing) -> Iterator[Record]:
    """List the files that have not been replaced, with the reviewers whose work in them applies."""
    counted: dict[str, list[Judgement]] = defaultdict(list)
    for entry, judgement in applying:
        counted[entry.recorded].append(judgement)
    entries = result.review_log.entries
    standing = {entry.recorded: entry.sha256 for entry, _ in result.review_log.standing}
    for entry in entries:
        if entry.recorded in standing or (entry.copy_of and entry.sha256 in standing.values()):
            yield vars(entry) | {"reviewers": _reviewers(counted.get(entry.recorded, ()))}


def _majority(votes: dict[str, str]) -> str:
    [(vote, times)] = Counter(votes.values()).most_common(1)
    return vote if 2 * times > len(votes) else ""


def _against_judge(
    result: ResultData, name: str, judgements: Sequence[Judgement], bearing: Bearing
) -> Record:
    answers: dict[tuple[PairId, int], dict[str, str]] = defaultdict(dict)
    for judgement in judgements:
        for each in judgement.answers:
            if each.question == question_id(result.plan, name):
                answers[judgement.pair, each.text][label_key(judgement.reviewer)] = each.answer
    both = []
    for (_, text), votes in answers.items():
        judged = result.scores[name].iloc[bearing.positions[text]]
        if pd.notna(judged):
            both.append((YES if judged else NO, _majority(votes)))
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
