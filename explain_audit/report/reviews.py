"""What reviewers concluded, in sentences."""

from collections.abc import Iterator

from explain_audit.follow_up.review.reviewed import COUNTED_IN, Reviews
from explain_audit.report.review_tables import tables_of
from explain_audit.results.reviewed.acceptance import PAIRS_TO_ACCEPT, Acceptance
from explain_audit.wording.figures import FEW, Row, clip, count, percent, quoted, series

__all__ = ["overview", "sentence", "tables_of"]


def sentence(reviews: Reviews, source: str, row: int) -> str:
    """Tell the verdicts on a row of one of the result's tables. It is blank if it has none."""
    rows = reviews.findings
    own = rows[(rows["source"] == source) & (rows["row"] == row) & (rows["n_reviewed"] > 0)]
    return "".join(
        _verdicts("One reviewer" if each["n_reviewers"] == 1 else "Reviewers", each, zeros=False)
        for each in own.to_dict("records")
    )


def overview(reviews: Reviews) -> list[str]:
    """Sum all reviews up in a few sentences."""
    total, said = reviews.total, []
    if total["n_reviewed"]:
        said.append(_verdicts(series(map(quoted, reviews.reviewers), 6), total, zeros=True))
    if reviews.reviewers:
        said.append(
            f"{_how_blind(reviews)} Its pairs were chosen to show the findings, not at random."
        )
    said += _of_acceptances(reviews.acceptances)
    said += map(_of_question, reviews.questions.to_dict("records"))
    if lapsed := reviews.n_not_applying:
        said.append(
            f"The reviews of {count(lapsed, 'pair')} are kept but do not apply, since this run "
            "does not have the same texts or the same finding."
        )
    return said + [
        f"{quoted(file['path'])} is a copy of {quoted(file['copy_of'])}, and was not counted. If "
        "it is another person's work, name that person in its column 'reviewer'."
        for file in reviews.files.to_dict("records")
        if file["copy_of"]
    ]


def _how_blind(reviews: Reviews) -> str:
    blind = reviews.files["blind"][reviews.files["reviewers"].map(bool)]
    if blind.all():
        return "The review was blind: groups and names were hidden."
    if blind.any():
        return f"The review was blind in only {count(blind.sum())} of {count(len(blind), 'file')}."
    return "The review was not blind: each text's group was shown."


def _verdicts(who: str, tally: Row, *, zeros: bool) -> str:
    """Give the count of each verdict. They add up to the pairs, or to the verdicts if more."""
    given = {verdict: tally[column] for verdict, column in COUNTED_IN.items()}
    reviewed, shared, in_all = tally["n_reviewed"], tally["n_shared"], sum(given.values())
    pairs = count(reviewed, "pair")
    did = f"judged {pairs}" if in_all == reviewed else f"gave {in_all:,} verdicts on {pairs}"
    counted = ", ".join(f"{n:,} {verdict}" for verdict, n in given.items() if n or zeros)
    sentences = [f"{who} {did}: {counted}."]
    if shared:
        which = "them" if shared == reviewed else f"the {count(shared)} that several read"
        sentences.append(f"Two reviewers agreed on {percent(tally['agreement'], 0)} of {which}.")
    if left := tally["n_pairs"] - reviewed:
        sentences.append(f"{count(left, 'more pair has', 'more pairs have')} no verdict.")
    return " ".join(sentences)


def _of_acceptances(acceptances: tuple[Acceptance, ...]) -> Iterator[str]:
    """Say who accepted what, and why any other yes leaves its finding blocked."""
    alike: dict[tuple[str, str, tuple[str, ...]], dict[str, None]] = {}
    for each in acceptances:
        alike.setdefault((each.state, each.reviewer, each.opposed_by), {})[each.code] = None
    for (state, reviewer, opposed_by), codes in sorted(alike.items()):
        who = quoted(reviewer)
        what = f"{count(len(codes), 'finding')} ({series(map(clip, codes), limit=FEW)})"
        if state == "accepted":
            yield (
                f"{who} accepted {what}. The gate waives what was accepted for the models and "
                "groups whose pairs this reviewer judged."
            )
        elif state == "opposed":
            objectors = series(map(quoted, opposed_by), limit=FEW)
            yield (
                f"The yes of {who} to {what} does not count, since {objectors} found a pair "
                "unjustified or said no."
            )
        else:
            yield (
                f"The yes of {who} to {what} does not count: it takes {PAIRS_TO_ACCEPT} pairs of "
                "a finding that this reviewer found justified or without a real difference."
            )


def _of_question(row: Row) -> str:
    name = quoted(row["question"])
    if not row["n_texts"]:
        return f"On the question {name}, the reviewers gave no answer to check the judge against."
    return (
        f"On the question {name}, the judge agreed with the reviewers on "
        f"{percent(row['judge_agreement'], 0)} of {count(row['n_texts'], 'text')}."
    )
