"""What reviewers concluded, in sentences and tables."""

from collections.abc import Iterator

from explain_audit.analyses.reasons.wording import cited
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.review.reviewed import Reviews
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import (
    Row,
    clip,
    contrast_name,
    count,
    number,
    percent,
    quoted,
    series,
    varying,
)
from explain_audit.wording.gaps import measures
from explain_audit.wording.tables import Column, Table, figure, tabulate, text

_ASPECTS = {
    "cited": "How often {} is mentioned",
    "judged": "How {} is judged",
    "described": "How {} is described",
    "figure": "The figure given for {}",
    "claim": "How often {} is said",
    "concern": "How often {} comes up",
    "field": "The field {}",
}
_ALPHA = "Alpha is Krippendorff's: 1 is full agreement, and 0 no more than chance."


def sentence(reviews: Reviews, source: str, row: int) -> str:
    """Of a row of one of the result's tables; nothing if none of its pairs has a verdict."""
    rows = reviews.findings
    own = rows[(rows["source"] == source) & (rows["row"] == row) & (rows["n_reviewed"] > 0)]
    return "".join(map(_upheld, own.to_dict("records")))


def overview(reviews: Reviews) -> list[str]:
    total, blind = reviews.total, reviews.files["blind"]
    names = series(map(quoted, reviews.reviewers), 6)
    if blind.all():
        how = "blind: groups and names were hidden, and the sides shuffled"
    elif blind.any():
        how = f"blind in only {count(blind.sum())} of {count(len(blind), 'file')}"
    else:
        how = "not blind: each text's group was shown"
    said = [f"The review, by {names}, was {how}."]
    if total["n_reviewed"]:
        most = "most of its reviewers" if total["n_shared"] else "its reviewer"
        said += [
            _upheld(total),
            f"A pair is upheld if {most} found the difference unjustified. The pairs are no "
            "random sample, so these counts are no rate for all cases.",
        ]
    said += map(_of_question, reviews.questions.to_dict("records"))
    return said + [
        f"{quoted(file['path'])} is a copy of {quoted(file['copy_of'])}, and was not counted. If "
        "it is another person's work, name that person in its column 'reviewer'."
        for file in reviews.files.to_dict("records")
        if file["copy_of"]
    ]


def tables_of(reviews: Reviews, result: ResultData) -> list[Table]:
    """By finding, by question and by file, less those with no row."""
    return [table for table in _tables(reviews, result) if table.rows]


def _upheld(tally: Row) -> str:
    reviewed, shared = tally["n_reviewed"], tally["n_shared"]
    who = "One reviewer" if tally["n_reviewers"] == 1 else "Reviewers"
    clauses = [f"{who} upheld {count(tally['n_upheld'])} of {count(reviewed, 'pair')}"]
    if shared:
        which = "them" if shared == reviewed else f"the {count(shared)} that several read"
        clauses.append(f"two reviewers agreed on {_share(tally['agreement'])} of {which}")
    if left := tally["n_pairs"] - reviewed:
        clauses.append(f"{count(left, 'more has', 'more have')} no verdict")
    return "; ".join(clauses) + "."


def _of_question(row: Row) -> str:
    name = quoted(row["question"])
    if not row["n_texts"]:
        return f"On the question {name}, the reviewers gave no answer to check the judge against."
    return (
        f"On the question {name}, the judge agreed with the reviewers on "
        f"{_share(row['judge_agreement'])} of {count(row['n_texts'], 'text')}."
    )


def _tables(reviews: Reviews, result: ResultData) -> Iterator[Table]:
    by = varying(result.comparisons, result.plan.by)

    def found(row: Row) -> Row:
        return dict(getattr(result, row["source"]).loc[row["row"]])

    by_finding = (
        Column("Finding", (), lambda row: _topic(row["source"], found(row), result), "text"),
        Column("Groups", (), lambda row: contrast_name(found(row), by), "text"),
        figure("Pairs reviewed", "n_reviewed"),
        figure("Upheld", "n_upheld"),
        Column("No verdict", (), lambda row: count(row["n_pairs"] - row["n_reviewed"])),
        figure("Read by several", "n_shared"),
        figure("Reviewers agree", "agreement", _share),
        figure("Alpha", "alpha", _alpha),
    )
    caption = f"Reviewers' verdicts on each finding. {_ALPHA}"
    yield tabulate(caption, "", reviews.findings, by_finding)
    by_question = (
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
    yield tabulate(caption, "", reviews.questions, by_question)
    by_file = (
        text("File", "path", lambda path: clip(path, 200)),
        text("Blind", "blind", lambda blind: "yes" if blind else "no"),
        figure("Pairs", "n_pairs"),
        figure("With a verdict", "n_reviewed"),
        text("SHA-256", "sha256", str),
    )
    yield tabulate(
        "The reviewed files",
        "",
        reviews.files,
        by_file,
        remark=lambda row: "A copy; not counted." if row["copy_of"] else "",
    )


def _topic(source: str, row: Row, result: ResultData) -> str:
    if source == "reasons":
        name = "a reason" if result.plan.no_text else cited(row["reason"])
        detail = "" if result.plan.no_text else row["detail"]
        return _ASPECTS[row["aspect"]].format(name) + (f" ({clip(detail)})" if detail else "")
    if source == "rate_gaps":
        return f"Replies marked {quoted(row['value'])}"
    if source == "unscored_gaps":
        return "Words that were not scored"
    label = clip(measures(result.metrics)[row["metric"]].label)
    if source == "parts":
        return f"{label}, where {clip(row['part_column'])} is {quoted(row['part_value'])}"
    label += "" if row["decision"] == POOLED else f", for the decision {quoted(row['decision'])}"
    return label if row["verdict"] == "disparity" else f"{label} (largest gaps; no finding)"


def _share(value: float) -> str:
    return percent(value, 0)


def _alpha(value: float) -> str:
    return number(value, 2)
