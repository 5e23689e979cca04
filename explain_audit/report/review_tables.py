"""What reviewers concluded, in tables."""

from dataclasses import replace

from explain_audit.analyses.reasons.wording import cited
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.review.look_for import Teller
from explain_audit.follow_up.review.reviewed import COUNTED_IN, Reviews
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.results.reviewed.acceptance import accepted_by
from explain_audit.results.reviewed.identity import direction_of, finding_id, row_of
from explain_audit.wording.figures import Row, clip, count, number, percent, quoted, series
from explain_audit.wording.gaps import measures
from explain_audit.wording.tables import Column, Table, figure, tabulate, text

#: A note is shown up to so many characters.
_LONGEST_NOTE = 2000


def tables_of(reviews: Reviews, result: ResultData) -> list[Table]:
    """Give the verdicts by finding, the notes, the questions and the files, where there are any."""
    names = _FindingNames(result)
    tables = (
        _of_findings(reviews, names),
        _of_notes(reviews, names),
        _of_questions(reviews, result),
        _of_files(reviews),
    )
    return [table for table in tables if table.rows]


class _FindingNames:
    """Words the finding that a row of the reviews points to."""

    def __init__(self, result: ResultData) -> None:
        self._result, self._teller, self._naming = result, Teller(result), Naming(result)
        self._measures, self._accepted = measures(result.metrics), accepted_by(result)

    def _found(self, row: Row) -> Row:
        return row_of(self._result, (row["source"], row["row"])) if row["source"] else {}

    def tied_to_contrasts(self, table: Table) -> Table:
        """Give each line its finding's slice and groups, by which the page filters it."""
        keys = (*self._result.plan.by, "group", "reference")
        contrasts = (self._found(line.row) for line in table.lines)
        lines = [
            replace(line, row={key: found[key] for key in keys if key in found})
            for line, found in zip(table.lines, contrasts, strict=True)
        ]
        return replace(table, lines=lines)

    def whom(self, row: Row) -> str:
        return self._naming.contrast(found) if (found := self._found(row)) else ""

    def what(self, row: Row) -> str:
        source, found = row["source"], self._found(row)
        if not found:
            return "A question to the judge"
        if source == "flips":
            return f"A double standard on {cited(found['fact']) if found['fact'] else 'a fact'}"
        deed = f"They {self._teller.deed(source, found, direction_of(found))}".rstrip(",")
        if "metric" not in found:
            return deed
        if found["verdict"] != "disparity":
            return f"No finding: the largest gaps in {self._measures[found['metric']].name}"
        deed += self._teller.measured_as(found["metric"])
        if source == "parts":
            column, value = clip(found["part_column"]), quoted(found["part_value"])
            return f"{deed}, where {column} is {value}"
        if found["decision"] == POOLED:
            return deed
        return f"{deed}, when {self._naming.decision(found['decision'])}"

    def acceptance(self, row: Row) -> str:
        name = finding_id(row["source"], self._found(row), self._result.plan.by)
        reviewers = self._accepted.get(name)
        return f"Accepted by {series(map(quoted, reviewers))}." if reviewers else ""


def _of_findings(reviews: Reviews, names: _FindingNames) -> Table:
    """The findings that most reviewers found unjustified come first, and those unread last."""
    order = [COUNTED_IN["unjustified"], "n_reviewed"]
    rows = reviews.findings.sort_values(order, ascending=False, kind="stable")
    columns = [
        Column("Explanations for", (), names.whom, "text"),
        Column("Finding", (), names.what, "text"),
        figure("Pairs judged", "n_reviewed"),
        *(figure(verdict.capitalize(), column) for verdict, column in COUNTED_IN.items()),
        Column("Pairs left blank", (), lambda row: count(row["n_pairs"] - row["n_reviewed"])),
    ]
    caption = "How often each verdict was given, for each finding"
    if reviews.total["n_shared"]:
        columns += [
            figure("Reviewers agree", "agreement", _share),
            figure("Alpha", "alpha", _alpha),
        ]
        caption += ". Alpha is Krippendorff's: 1 is full agreement, and 0 no more than chance."
    return names.tied_to_contrasts(tabulate(caption, "", rows, columns, remark=names.acceptance))


def _of_notes(reviews: Reviews, names: _FindingNames) -> Table:
    columns = (
        Column(
            "Finding", (), lambda row: f"{names.whom(row)}: {names.what(row)}".lstrip(": "), "text"
        ),
        Column("Reviewer", (), lambda row: f"{clip(row['reviewer'])}, pair {row['pair']}", "text"),
        text("Verdict", "verdict", lambda verdict: verdict or "none"),
        text("Note", "note", lambda note: clip(note, _LONGEST_NOTE)),
    )
    notes = reviews.notes.sort_values("verdict", key=lambda v: v != "unjustified", kind="stable")
    return names.tied_to_contrasts(tabulate("The reviewers' notes", "", notes, columns))


def _of_questions(reviews: Reviews, result: ResultData) -> Table:
    columns = (
        text("Question", "question", lambda name: clip(result.plan.questions[name], 300)),
        figure("Texts", "n_texts"),
        figure("Judge agrees", "judge_agreement", _share),
        figure("Alpha", "judge_alpha", _alpha),
        figure("Only the judge said yes", "judge_alone_yes"),
        figure("Only reviewers said yes", "reviewers_alone_yes"),
        figure("Left out: reviewers split", "n_split"),
        figure("Reviewers agree", "agreement", _share),
    )
    caption = "The judge's answers against the reviewers', on texts chosen to mix yes and no"
    return _untied(tabulate(caption, "", reviews.questions, columns))


def _of_files(reviews: Reviews) -> Table:
    def remark(row: Row) -> str:
        if row["copy_of"]:
            return "It is a copy, and was not counted."
        return "" if row["reviewers"] else "Nothing in it applies to this run."

    columns = (
        text("File", "path", lambda path: clip(path, 200)),
        text("Reviewers", "reviewers", lambda names: series(map(clip, names), limit=6)),
        text("Read on", "recorded", lambda time: time[: len("yyyy-mm-dd")]),
        text("Blind", "blind", lambda blind: "yes" if blind else "no"),
        text("SHA-256", "sha256", str),
    )
    return _untied(tabulate("The reviewed files", "", reviews.files, columns, remark=remark))


def _untied(table: Table) -> Table:
    """Keep the page from taking one of the table's columns for a slice of the same name."""
    return replace(table, lines=[replace(line, row={}) for line in table.lines])


def _share(value: float) -> str:
    return percent(value, 0)


def _alpha(value: float) -> str:
    return number(value, 2)
