"""Adds filled queues and withdrawals to a result's log of reviews."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from explain_audit.core.errors import InputError, choose_from
from explain_audit.core.files import StrPath, legible, sha256
from explain_audit.follow_up.review.queue.filled import Filled, read_filled
from explain_audit.follow_up.saved import require_explanations, require_twins
from explain_audit.read.files.paths import expand
from explain_audit.read.raw.cells import label_key, tidy
from explain_audit.results.result import ResultData
from explain_audit.results.review_log import YES, Entry, Judgement, ReviewLog
from explain_audit.results.reviewed.identity import OF_CONTENT, Bearing
from explain_audit.wording.figures import count, quoted, series


def with_reviews(
    result: ResultData,
    paths: StrPath | Sequence[StrPath] | None,
    withdrawn: str | Sequence[str] | None = None,
) -> tuple[ResultData, list[str]]:
    """Give the result with a longer log, and say what was done.

    Nothing is written here, so an error in any file leaves the stored reviews as they were.
    """
    require_twins(result, "Reviewers judge twins")
    require_explanations(result)
    recorder = _Recorder(result)
    for reviewer in [withdrawn] if isinstance(withdrawn, str) else withdrawn or ():
        recorder.withdraw(reviewer)
    if paths:
        recorder.read(paths)
    return replace(result, review_log=recorder.log), recorder.remarks


class _Recorder:
    """Builds the new log."""

    def __init__(self, result: ResultData) -> None:
        self._result = result
        self.log: ReviewLog = result.review_log
        #: What was done, in sentences for whoever named the files.
        self.remarks: list[str] = []

    def withdraw(self, reviewer: str) -> None:
        """Take back everything that one reviewer has entered."""
        names = {label_key(j.reviewer): j.reviewer for _, j in self.log.standing if j.reviewer}
        if label_key(reviewer) not in names:
            remedy = choose_from(reviewer, names.values()) if names else "It has none at all."
            raise InputError(f"This result has no review by {reviewer!r}. {remedy}")
        self._add(withdrawn=names[label_key(reviewer)])
        self.remarks.append(f"Withdrew the review by {quoted(reviewer)}.")

    def read(self, paths: StrPath | Sequence[StrPath]) -> None:
        """Read files that are named together. Neither is the later, so they must not disagree."""
        files, together = expand(paths), dict[object, tuple[str, Judgement]]()
        before = self.log
        for path, unnamed in zip(files, _stand_in_names(files), strict=True):
            filled = read_filled(path, self._result, unnamed)
            origin = {"path": legible(path), "lay_in": _folder_name(path), "sha256": sha256(path)}
            if original := self._original_of(origin["sha256"], path):
                self._add_copy(origin, original)
                continue
            self._require_this_audit(filled)
            if filled.is_unsigned:
                _require_one_person(before, filled, origin["lay_in"], unnamed)
            for where, judgement in filled.judgements:
                _require_agreement(where, judgement, together)
            self._add_queue(origin, filled)

    def _original_of(self, digest: str, path: str) -> str:
        """Find another file that still counts, and has the same bytes."""
        for entry, _ in self.log.standing:
            is_itself = (entry.lay_in, Path(entry.path).name) == (_folder_name(path), _name(path))
            if entry.sha256 == digest and not is_itself:
                return entry.path
        return ""

    def _add_copy(self, origin: dict[str, str], original: str) -> None:
        if not any((e.path, e.copy_of) == (origin["path"], original) for e in self.log.entries):
            self._add(**origin, copy_of=original)
        self.remarks.append(f"{origin['path']} is a copy of {original}, and was not counted.")

    def _require_this_audit(self, filled: Filled) -> None:
        judgements = [judgement for _, judgement in filled.judgements]
        if not any(map(Bearing(self._result, judgements).applies, judgements)):
            raise InputError(
                f"{filled.judgements[0][0]}: this is no pair of this result, and nor is any other "
                "in the file. The queue is of another audit. Name the folder that it was made from."
            )

    def _add_queue(self, origin: dict[str, str], filled: Filled) -> None:
        judgements = [judgement for _, judgement in filled.judgements]
        if self._result.plan.no_text and any(each.note for each in judgements):
            judgements = [replace(each, note="") for each in judgements]
            self.remarks.append(f"The notes in {origin['path']} are not kept, as no text is.")
        judgements += self._erased(origin["path"], judgements)
        earlier = {each.subject: (entry, each) for entry, each in self.log.standing}
        entered = [each for each in judgements if each.reviewer]
        known = [earlier[each.subject] for each in entered if each.subject in earlier]
        if len(known) == len(entered) and all(e.sha256 == origin["sha256"] for e, _ in known):
            self.remarks.append(f"{origin['path']} was read before, and has not changed.")
            return
        self._add(**origin, blind=filled.blind, judgements=tuple(judgements))

        names = series(map(quoted, dict.fromkeys(each.reviewer for each in entered)), 6)
        judged = {(each.reviewer, each.pair) for each in entered if each.verdict}
        now = {each.subject: each.verdict for each in entered}
        changed = {j.subject[:2] for _, j in known if j.verdict not in ("", now[j.subject])}
        remark = f"Read {count(len(judged), 'verdict')} by {names} from {origin['path']}."
        if changed:
            remark += f" That corrects {count(len(changed), 'earlier verdict')}."
        self.remarks.append(remark)
        if idle := self._idle_yeses(judgements):
            self.remarks.append(
                f"The yes on {count(idle, 'pair')} has no effect: only a finding in what is said "
                "can be accepted, and not one on a metric."
            )
        self.remarks += [
            f"{at}: this note is of no pair, and is not kept." for at in filled.loose_notes
        ]

    def _idle_yeses(self, judgements: list[Judgement]) -> int:
        """Count the pairs with a yes to accepting that are of no finding that could be."""
        said_yes = [each for each in judgements if each.accepts == YES]
        findings = Bearing(self._result, ()).findings if said_yes else {}
        sources = {(each.pair, findings.get(each.finding, ("",))[0]) for each in said_yes}
        of_content = {pair for pair, source in sources if source in OF_CONTENT}
        return len({pair for pair, source in sources if source} - of_content)

    def _erased(self, path: str, judgements: list[Judgement]) -> Iterator[Judgement]:
        """Blank out what a reviewer has deleted since the last version of the same file.

        A blank in any other file leaves a verdict alone, as the work may be split among files.
        """
        reviewers = {label_key(each.reviewer) for each in judgements if each.reviewer}
        in_the_file = {(each.pair, each.finding) for each in judgements}
        entered = {each.subject for each in judgements}
        for entry, old in self.log.standing:
            is_in_it = Path(entry.path).name == _name(path) and old.subject[1:] in in_the_file
            if is_in_it and old.subject[0] in reviewers and old.subject not in entered:
                yield replace(old, verdict="", note="", accepts="", answers=())

    def _add(self, **fields: Any) -> None:
        """A new entry comes last, even if this machine's clock is behind another's."""
        now = datetime.now(UTC)
        if self.log.entries:
            last = datetime.fromisoformat(self.log.entries[-1].recorded)
            now = max(now, last + timedelta(microseconds=1))
        self.log = self.log.joined(
            [Entry(recorded=now.isoformat(timespec="microseconds"), **fields)]
        )


def _name(path: str) -> str:
    return legible(Path(path).name)


def _folder_name(path: str) -> str:
    return legible(Path(os.path.realpath(path)).parent.name)


def _stand_in_names(paths: list[str]) -> list[str]:
    """Name each file's reviewer after it. Namesakes in different folders are different people."""
    stems = [tidy(legible(Path(path).stem)) for path in paths]
    folders: dict[str, set[str]] = {}
    for stem, path in zip(stems, paths, strict=True):
        folders.setdefault(label_key(stem), set()).add(_folder_name(path))
    return [
        stem if len(folders[label_key(stem)]) == 1 else f"{_folder_name(path)}/{stem}"
        for stem, path in zip(stems, paths, strict=True)
    ]


def _require_one_person(log: ReviewLog, filled: Filled, lay_in: str, unnamed: str) -> None:
    """Two people may each hand back a `review.xlsx`. The second must not replace the first."""
    earlier = {judgement.subject: entry for entry, judgement in log.standing}
    for where, judgement in filled.judgements:
        entry = earlier.get(judgement.subject)
        if entry and judgement.reviewer == unnamed and entry.lay_in != lay_in:
            raise InputError(
                f"{where} names no reviewer, and {entry.path} from another folder was already read "
                f"as the work of {unnamed!r}. Write a name in the column 'reviewer': {unnamed!r} "
                "if this file corrects that one, and another name if it is someone else's."
            )


def _require_agreement(
    where: str, judgement: Judgement, together: dict[object, tuple[str, Judgement]]
) -> None:
    first_place, first = together.setdefault(judgement.subject, (where, judgement))
    if replace(first, reviewer=judgement.reviewer, number=judgement.number) != judgement:
        raise InputError(
            f"{where}: {judgement.reviewer!r} entered something else for this pair in "
            f"{first_place}. Name only the later file or, if two people filled them in, name each "
            "in 'reviewer'."
        )
