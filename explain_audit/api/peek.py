"""A first look at a file: its format and columns, their likely roles, and a command to try."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

import pandas as pd

from explain_audit.api import decision_audit, peek_log
from explain_audit.api.log_audit import read_and_check
from explain_audit.api.peek_command import commands
from explain_audit.api.peek_samples import Sample, samples_of
from explain_audit.api.peek_text import Peek
from explain_audit.api.pilot import Pilot, pilot
from explain_audit.compare import pairing
from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import StrPath
from explain_audit.options.keywords import AuditKeywords, spelled_out
from explain_audit.options.plan import Options, Plan
from explain_audit.read import Table, read_table
from explain_audit.read.columns.reference import choose_reference
from explain_audit.read.columns.setup_checks import check_setup
from explain_audit.read.guessing.columns import describe_columns
from explain_audit.read.guessing.ranking import Ranking
from explain_audit.read.guessing.roles import rank_reference, rank_roles, settle_by_format
from explain_audit.read.raw import cells
from explain_audit.results.derived import RESERVED
from explain_audit.scoring.choice import NO_METRICS
from explain_audit.scoring.engine import score_rows, text_hashes
from explain_audit.stats.gap import can_test
from explain_audit.stats.sizes import size_before_scoring
from explain_audit.stats.thresholds import is_enough
from explain_audit.wording.sizes import unit_of, untried_sentence

#: In a larger file no text is read, so the counts include refusals that the file does not mark,
#: and the advice on size is that for typical texts.
_MOST_READ = 10_000


@spelled_out(Options)
def peek(
    data: StrPath | Sequence[StrPath] | pd.DataFrame, **options: Unpack[AuditKeywords]
) -> Peek:
    """Describe the data, and rank the columns for each role. It takes any option of `audit`."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    asked = Options.parse(given)
    seen, ranking = rank_roles(data, asked)
    found = Peek(sources=seen.sources, columns=describe_columns(seen.frame))
    if asked.no_text:
        if not seen.study and peek_log.why_a_log(asked, ranking):
            given["unpaired"] = True
        return _without_values(found, data, _options(given, ranking), ranking)
    study = seen.study
    del seen  # The data is about to be read again.
    why_a_log, paired = "" if study else peek_log.why_a_log(asked, ranking), None
    try:
        if not why_a_log:
            table = paired = read_and_check(data, Options.parse(_options(given, ranking)))
            why_a_log = peek_log.why_not_twins(paired) if paired.unlike else ""
        if why_a_log:
            ranking.withdraw("scenario", "match", "by")
            table = peek_log.read_log(data, _options(given, ranking), found, paired)
        if table.plan.decisions_only:
            table = decision_audit.checked(table, asked)
            found = replace(found, decisions_only=True)
        if study:
            settle_by_format(study, table.plan, ranking)
        found = replace(found, sources=table.sources, groups=_rows_by_group(table))
        plan = rank_reference(found.groups, asked, table.plan, ranking)
        if why_a_log or plan.unpaired:
            choose_reference(table.frame, plan)  # raises if there are not two groups
            found = _with_ranking(found, given, ranking)
            return peek_log.with_log(found, data, found.options, table, why_a_log)
        found = _with_counts(found, replace(table, plan=plan))
        found = replace(found, commands=_commands(data, _options(given, ranking), ranking))
    except InputError as error:
        samples = _samples_alone(data, _options(given, ranking))
        found = replace(found, obstacle=error.fault, samples=samples)
    return _with_ranking(found, given, ranking)


def _with_ranking(found: Peek, given: dict[str, Any], ranking: Ranking) -> Peek:
    return replace(
        found,
        candidates=ranking.table(),
        options=_options(given, ranking),
        guessed=list(ranking.guesses()),
        other_groups=ranking.runners_up("group"),
    )


def _without_values(found: Peek, data: Any, options: dict[str, Any], ranking: Ranking) -> Peek:
    """Return what can be said from the names of the columns and from counts."""
    return Peek(
        sources=found.sources,
        columns=[replace(column, examples=[]) for column in found.columns],
        candidates=ranking.table().assign(reason="not shown"),
        options=options,
        guessed=list(ranking.guesses()),
        other_groups=ranking.runners_up("group"),
        notes=["With no_text no value is shown, so the groups and the command are not checked."],
        commands=commands(data, [options]),
    )


def _options(given: dict[str, Any], ranking: Ranking) -> dict[str, Any]:
    """Return the user's options and the guesses. Only `by` and `match` can have some of both."""
    asked, guesses = Options.parse(given), ranking.guesses()
    for name in guesses.keys() & {"by", "match"}:
        guesses[name] = [*getattr(asked, name), *guesses[name]]
    return given | guesses


def _commands(data: Any, options: dict[str, Any], ranking: Ranking) -> list[str]:
    """Return the command to try, or one for each model if each has its own wide columns."""
    audits = [options]
    for wide in ranking.runners_up("wide") if "wide" in options else ():
        # The columns of each model are in the order of their groups.
        twins = dict(zip(options["wide"], wide, strict=False))
        reference = twins.get(options["reference"], options["reference"])
        if len(wide) == len(options["wide"]):
            audits.append(options | {"wide": list(wide), "reference": reference})
    return commands(data, audits)


def _samples_alone(data: Any, options: dict[str, Any]) -> list[Sample]:
    """Replies can be shown even if they cannot be paired."""
    try:
        return samples_of(read_table(data, Options.parse(options), RESERVED, need_groups=False))
    except InputError:
        return []


def _rows_by_group(table: Table) -> dict[str, int]:
    counts = table.frame["group"][table.frame["set_aside"] == ""].value_counts().sort_index()
    return {group: int(rows) for group, rows in counts.items() if group and rows}


def _with_counts(found: Peek, table: Table) -> Peek:
    frame, plan = table.frame, table.plan
    design = pairing.Design(frame, choose_reference(frame, plan)[0])
    design.outcomes(frame["status"])
    is_quick = len(frame) <= _MOST_READ or plan.decisions_only
    tried = pilot(replace(table, plan=design.plan)) if is_quick else None
    texts = tried.scores if tried else _statuses_and_hashes(frame, design.plan)
    design.outcomes(texts["status"])
    contrasts = list(design.same_decision(texts))
    if plan.decisions_only:
        contrasts = list(design.any_decision(texts, design.usable(texts["status"])))
    size, advice = _advice(design.plan, contrasts, tried)
    of_names = () if plan.decisions_only else check_setup(frame, plan)
    notes = [notice.message for notice in (*table.notices, *of_names)]
    if not plan.decision:
        notes.append("No decision was found, so all will be taken as equal; see --decision.")
    return replace(
        found,
        comparisons=_comparisons(design.plan, contrasts, size, tried),
        size_needed=size,
        advice=advice,
        samples=[] if plan.decisions_only else samples_of(table),
        notes=notes,
    )


def _statuses_and_hashes(frame: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """What the audit's own pairing needs to know of the texts."""
    if len(frame) <= _MOST_READ:
        return score_rows(frame, replace(plan, cache=False, workers=1, scheduler=None), NO_METRICS)
    hashes = text_hashes(chain.from_iterable(cells.in_chunks(frame["rationale"])))
    status = cells.replace_where(frame["status"], frame["rationale"] == "", "empty")
    return pd.DataFrame({"status": status, "text_hash": hashes})


def _advice(
    plan: Plan, contrasts: list[pairing.Contrast], tried: Pilot | None
) -> tuple[int | None, str]:
    """The size that a pass takes, and a sentence on it."""
    if tried:
        advice = tried.outcome.advice
        without = f" That leaves out {listing(tried.left_out)}." if tried.left_out else ""
        return advice.size, advice.sentence() + without if advice.size else ""
    paired = [each.rows for each in contrasts if each.rows.n_pairs]
    if not paired:
        return None, ""
    fixed = plan.is_of_scenarios
    pairs_each = 1 if fixed else min(rows.n_pairs / len(rows.scenarios) for rows in paired)
    size = size_before_scoring(
        pairs_each, len(paired), plan.last_alpha, plan.min_pairs, fixed=fixed
    )
    return size, untried_sentence(size, unit_of(plan))


def _comparisons(
    plan: Plan, contrasts: list[pairing.Contrast], size: int | None, tried: Pilot | None
) -> pd.DataFrame:
    """Each contrast's size, and what that is enough for."""
    checks = tried.outcome.checks if tried else ()
    short = [check.keys for check in checks if check.awaits_data]
    rows = []
    for contrast in contrasts:
        pairs, scenarios = contrast.rows.n_pairs, len(contrast.rows.scenarios)
        if tried:
            clears = contrast.keys not in short and is_enough(
                scenarios, pairs, plan.min_pairs, fixed=plan.is_of_scenarios
            )
        else:
            clears = size is not None and (pairs if plan.is_of_scenarios else scenarios) >= size
        enough = "an all-clear" if clears else "a finding only"
        if not can_test(contrast.rows):
            has_repeats = can_test(replace(contrast.rows, fixed=True))
            enough = "a test with --scope scenarios" if has_repeats else "no test"
        sizes = {"n_pairs": pairs, "n_scenarios": scenarios, "enough for": enough}
        rows.append(contrast.keys | sizes)
    return pd.DataFrame(rows).drop(columns="reference")
