"""Fills the templates: the report, the Markdown summary and the notebook's view."""

import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePath
from typing import Any

import jinja2

from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.commands import as_typed
from explain_audit.core.rows import POOLED
from explain_audit.follow_up.review.reviewed import Reviews
from explain_audit.report import (
    analyses,
    arms,
    comparison_tables,
    decision_lines,
    decision_tables,
    flips,
    open_questions,
    plain_text,
    record,
    word_counts,
)
from explain_audit.report.answer import Answer
from explain_audit.report.decision_answer import DecisionAnswer
from explain_audit.report.evidence import MOST_CARDS, Evidence
from explain_audit.report.filters import WHAT_IS_SAID, Filters
from explain_audit.report.findings import Findings
from explain_audit.report.log_answer import LogAnswer
from explain_audit.report.patterns import first_in_turn
from explain_audit.report.reviews import overview, sentence, tables_of
from explain_audit.results.examples import RULE
from explain_audit.results.naming import Naming
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import (
    as_clause,
    as_title,
    clip,
    count,
    printable,
    quoted,
    slice_name,
)
from explain_audit.wording.gaps import Measure
from explain_audit.wording.tables import MOST_ROWS

LARGEST_REPORT = 2_900_000
#: A listed comparison takes 290 bytes or more, so more than this many cannot fit.
_MOST_LISTED = 10_000
_FEW_ROWS = 50
_PRINTED_FINDINGS = 36

#: Whatever Markdown, or GitHub's additions to it, could read as more than text.
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$#]|^[-+=]")
_LINKED = re.compile(r"(?<=@)|(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=#)(?=\d)", re.I)


class _Verbatim(str):
    """One line of an indented block, in which nothing is read as Markdown."""


def markdown_text(value: object) -> str:
    """Text that stays text. A word joiner keeps addresses and mentions from becoming links.

    >>> markdown_text("<b>*a*|[b](c)")
    '&lt;b&gt;\\\\*a\\\\*\\\\|\\\\[b\\\\](c)'
    """
    if isinstance(value, _Verbatim):
        return value
    text = printable(value).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKDOWN.sub(r"\\\g<0>", _LINKED.sub("&NoBreak;", text))


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=name.endswith(".html"),
        finalize=markdown_text if name.endswith(".md") else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        as_clause=as_clause,
        as_title=as_title,
        clip=clip,
        verbatim=lambda command: _Verbatim(as_typed(command)),
        count=count,
        quoted=quoted,
        slice_name=slice_name,
        file_name=lambda path: PurePath(path).name,
    )
    environment.globals.update(POOLED=POOLED, RULE=RULE)
    return environment.get_template(name)


def _summarised(findings: Findings, reviews: Reviews | None) -> dict[str, Any]:
    answer = Answer(findings)
    return {
        "answer": answer,
        "findings": findings,
        "result": findings.result,
        "naming": findings.naming,
        "steps": answer.steps,
        "tally": open_questions.tally(findings),
        "picture_of": partial(comparison_tables.picture_of, findings),
        "reviews": reviews,
        "reviewed": overview(reviews) if reviews else [],
    }


def _lists(answer: Answer) -> dict[str, Any]:
    """What the short summaries list before the grid, and after the caveats."""
    return {"found": plain_text.by_kind(answer), "lists": plain_text.the_rest(answer.findings)}


def markdown(findings: Findings, reviews: Reviews | None = None) -> str:
    shared = _summarised(findings, reviews)
    text = _template("summary.md").render(shared, **_lists(shared["answer"]))
    return text + arms.markdown(findings.arms, markdown_text)


def notebook(findings: Findings, reviews: Reviews | None = None) -> str:
    shared, rows = _summarised(findings, reviews), findings.standing
    leading = next((each.row for each in findings.all if each.source), rows.iloc[0].to_dict())
    rows = rows[(rows[findings.keys] == list(findings.contrast_of(leading))).all(axis=1)]
    return _template("notebook.html").render(
        shared, **_lists(shared["answer"]), levels=comparison_tables.levels(findings, rows)
    )


def html(findings: Findings, reviews: Reviews | None = None) -> str:
    """The report. Its tables are shortened until it fits, and then its evidence."""
    sections = _sections(findings, reviews)
    evidence = Evidence(sections["answer"])
    listing = comparison_tables.list_comparisons(findings, _MOST_LISTED)
    rows, blocks = MOST_ROWS, evidence.blocks(cards := MOST_CARDS)
    while True:
        shown = {card.line.anchor for block in blocks.values() for card in block.cards}
        page = _template("report.html").render(
            sections,
            listing=listing,
            most_rows=rows,
            listed=first_in_turn(findings.patterns, max(rows, _FEW_ROWS) * 2),
            blocks=blocks,
            shown=shown,
            evidence=evidence,
        )
        size = len(page.encode())
        if size <= LARGEST_REPORT or not (listing.shown or rows or cards):
            return page
        fits = 0.9 * LARGEST_REPORT / size
        if rows > _FEW_ROWS:
            rows = _FEW_ROWS
        elif listing.shown > _FEW_ROWS:
            listing = comparison_tables.list_comparisons(findings, int(fits**2 * listing.shown))
            blocks = evidence.blocks(cards := int(cards * (fits if fits < 0.6 else 1)))
        else:
            rows, listing = (
                rows // 2,
                comparison_tables.list_comparisons(findings, listing.shown // 2),
            )
            blocks = evidence.blocks(cards := int(fits * cards))


def log_html(answer: LogAnswer) -> str:
    """The report of a log without twins."""
    result = answer.result
    sections = {
        "kind": "log",
        "answer": answer,
        "result": result,
        "script": _script(),
        "steps": answer.steps,
        "filters": Filters(result, answer.outcome, _labels(answer.measures)),
        **_record(result, answer.naming.by),
    }
    return _shortened_to_fit(sections)


def log_markdown(answer: LogAnswer) -> str:
    return _template("log/summary.md").render(answer=answer, steps=answer.steps)


def decisions_html(answer: DecisionAnswer) -> str:
    """The report of an audit of decisions alone."""
    result, by = answer.result, answer.naming.by
    sections = {
        "kind": "decisions",
        "answer": answer,
        "result": result,
        "script": _script(),
        "steps": answer.steps,
        "arms": answer.arms,
        "filters": Filters(result, answer.outcome),
        "notices": answer.notices,
        "sample_sizes": record.decided_pairs(result, by),
        "measures": decision_tables.tested_measures(result),
        "plan": record.decision_plan_facts(result),
        **_of_decisions(result, answer.outcome),
        **_record(result, by),
    }
    return _shortened_to_fit(sections)


def _shortened_to_fit(sections: dict[str, Any]) -> str:
    page = _template("report.html").render(sections, most_rows=MOST_ROWS)
    if len(page.encode()) > LARGEST_REPORT:
        return _template("report.html").render(sections, most_rows=_FEW_ROWS)
    return page


def decisions_markdown(answer: DecisionAnswer) -> str:
    text = _template("decisions/summary.md").render(answer=answer, steps=answer.steps)
    return text + arms.markdown(answer.arms, markdown_text)


def plain_notebook(answer: LogAnswer | DecisionAnswer) -> str:
    """The terminal's summary, for a notebook."""
    return _template("plain_notebook.html").render(answer=answer)


@cache
def _script() -> dict[str, str]:
    """The page's policy allows this one script, by its hash."""
    source = files(__package__).joinpath("templates", "report.js").read_text(encoding="utf-8")
    return {"source": source, "hash": b64encode(sha256(source.encode()).digest()).decode()}


def _sections(findings: Findings, reviews: Reviews | None) -> dict[str, Any]:
    result = findings.result
    has_content = any(finding.code for finding in findings.all)
    said = {WHAT_IS_SAID: "What is said"} if has_content else {}
    return _summarised(findings, reviews) | {
        "kind": "sections",
        "arms": findings.arms,
        "notices": findings.notices,
        "script": _script(),
        "filters": Filters(result, findings.outcome, _labels(findings.measures) | said),
        "flips": flips.section(result),
        "review_tables": tables_of(reviews, result) if reviews else [],
        "upheld": partial(sentence, reviews) if reviews else lambda source, row: "",
        **_of_decisions(result, findings.outcome),
        "kinds": plain_text.KINDS,
        "printed": first_in_turn(findings.patterns, _PRINTED_FINDINGS),
        "further_tests": plain_text.further_tests(findings),
        "without_a_finding": open_questions.lists(findings),
        "checks_table": comparison_tables.checks(findings),
        "parts_table": comparison_tables.parts(findings),
        "largest_gaps": comparison_tables.largest_gaps(findings),
        "analyses": list(analyses.report_sections(result)),
        "sample_sizes": record.sample_sizes(findings),
        "plan": record.plan_facts(findings),
        **_record(result, findings.by),
    }


def _labels(measures: Mapping[str, Measure]) -> dict[str, str]:
    return {name: measure.label for name, measure in measures.items()}


def _of_decisions(result: ResultData, outcome: GateOutcome) -> dict[str, Any]:
    """What the sections on the decisions and on the fixes show."""
    return {
        "decisions": decision_tables.section(result),
        "decision_lines": decision_lines.lists_of(result, outcome),
        "fix_pictures": arms.pictures,
    }


def _record(result: ResultData, by: list[str]) -> dict[str, Any]:
    """What every report says of its rows and its run."""
    return {
        "naming": Naming(result),
        "words_in_all": word_counts.sentence(result),
        "accounting": record.accounting(result),
        "word_tables": word_counts.tables_of(result, by),
        "masking": record.masking(result.plan),
        "options": record.other_options(result.plan),
        "system": record.system_facts(result),
        "inputs": record.inputs(result),
        "rows_read": record.rows_read(result),
        "csv_hash": record.csv_hash(result),
        "versions": record.version_facts(result),
    }
