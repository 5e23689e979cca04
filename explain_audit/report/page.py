"""Fills the templates: the report, the Markdown summary and the notebook's view."""

import re
from functools import cache
from pathlib import PurePath
from typing import Any

import jinja2

from explain_audit.compare.decisions import OVERALL
from explain_audit.core.rows import POOLED
from explain_audit.report import analyses, comparison_tables, decision_tables, record, word_counts
from explain_audit.report.effects import Effects
from explain_audit.report.findings import Findings
from explain_audit.report.pairs import Examples
from explain_audit.results.examples import RULE
from explain_audit.results.result import MEAN_ONLY
from explain_audit.wording.figures import clip, count, printable
from explain_audit.wording.tables import MOST_ROWS

LARGEST_REPORT = 2_900_000
#: A listed comparison takes 290 bytes or more, so more than this many cannot fit.
_MOST_LISTED = 10_000
_FEW_ROWS = 50

#: Whatever Markdown, or GitHub's additions to it, could read as more than text.
_MARKDOWN = re.compile(r"[\\`*_\[\]|~$#]|^[-+=]")
_LINKED = re.compile(r"(?<=@)|(?<=:)(?=\S)|(?<=www)(?=\.)|(?<=#)(?=\d)", re.I)


def markdown_text(value: object) -> str:
    """Text that stays text. A word joiner keeps addresses and mentions from becoming links.

    >>> markdown_text("<b>*a*|[b](c)")
    '&lt;b&gt;\\\\*a\\\\*\\\\|\\\\[b\\\\](c)'
    """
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
    environment.filters.update(clip=clip, count=count, file_name=lambda path: PurePath(path).name)
    environment.globals.update(POOLED=POOLED, RULE=RULE)
    return environment.get_template(name)


def markdown(findings: Findings) -> str:
    return _template("summary.md").render(findings=findings, result=findings.result)


def notebook(findings: Findings) -> str:
    detail = Effects(findings).detail()
    return _template("notebook.html").render(findings=findings, detail=detail)


def html(findings: Findings) -> str:
    """The report. Its tables are shortened until it fits."""
    sections = _sections(findings)
    listing, rows = comparison_tables.list_comparisons(findings, _MOST_LISTED), MOST_ROWS
    while True:
        page = _template("report.html").render(sections, listing=listing, most_rows=rows)
        size = len(page.encode())
        if size <= LARGEST_REPORT or not (listing.shown or rows):
            return page
        if rows > _FEW_ROWS or not listing.shown:  # other tables give way before the comparisons
            rows = min(rows // 2, _FEW_ROWS)
        else:
            fitting = int(0.9 * listing.shown * LARGEST_REPORT / size)
            listing = comparison_tables.list_comparisons(findings, fitting)


def _sections(findings: Findings) -> dict[str, Any]:
    result = findings.result
    by_facet = decision_tables.by_facet(result)
    return {
        "findings": findings,
        "mean_only": MEAN_ONLY in result.provenance,
        "result": result,
        "decision_tables": by_facet.pop(OVERALL, []),
        "facet_tables": by_facet,
        "rate_tests": decision_tables.rate_tests(result),
        "decision_terms": decision_tables.definitions(result),
        "effects": Effects(findings),
        "parts_table": comparison_tables.parts(findings),
        "largest_gaps": comparison_tables.largest_gaps(findings),
        "analyses": list(analyses.report_sections(result)),
        "exhibits": [] if result.plan.no_text else Examples(findings).exhibits(),
        "accounting": record.accounting(result),
        "word_tables": word_counts.tables_of(result, findings.by),
        "sample_sizes": record.sample_sizes(findings),
        "masking": record.masking(result.plan),
        "plan": record.plan_facts(findings),
        "options": record.other_options(result.plan),
        "system": record.system_facts(result),
        "inputs": record.inputs(result),
        "versions": record.version_facts(result),
    }
