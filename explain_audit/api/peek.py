"""A first look at a file: its format, columns and groups, and a command to try."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

import pandas as pd

from explain_audit.api.peek_command import command
from explain_audit.api.peek_samples import Sample, samples_of
from explain_audit.api.peek_text import Peek
from explain_audit.compare import pairing
from explain_audit.core.errors import InputError, listing
from explain_audit.core.files import StrPath
from explain_audit.options.keywords import AuditKeywords, spelled_out
from explain_audit.options.plan import Options, Plan
from explain_audit.read import Table, read_table, survey
from explain_audit.read.columns.reference import choose_reference
from explain_audit.read.columns.setup_checks import check_setup
from explain_audit.read.files import paths
from explain_audit.read.guessing.options import Guess, guess_options
from explain_audit.read.guessing.people import guess_reference
from explain_audit.read.guessing.survey import describe_columns
from explain_audit.read.raw import cells
from explain_audit.results.derived import RESERVED
from explain_audit.scoring.choice import NO_METRICS
from explain_audit.scoring.engine import score_rows, text_hashes
from explain_audit.stats.gap import can_test
from explain_audit.stats.thresholds import is_enough

#: In a larger file no text is read, so the counts include refusals that the file does not mark.
_MOST_READ = 10_000


@spelled_out(Options)
def peek(
    data: StrPath | Sequence[StrPath] | pd.DataFrame, **options: Unpack[AuditKeywords]
) -> Peek:
    """Describe the data, and work out how to audit it. It takes any option of `audit`."""
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    files, left_out = paths.resolve(data)
    found = _survey(files, given)
    found.notes.extend(notice.message for notice in left_out)
    try:
        return _with_counts(found, read_table(files, Options.parse(found.options), RESERVED), data)
    except InputError as error:
        return replace(found, obstacle=error.fault, samples=_samples_alone(files, found.options))


def _samples_alone(data: Any, options: dict[str, Any]) -> list[Sample]:
    """Replies can be shown even if they cannot be paired."""
    try:
        return samples_of(read_table(data, Options.parse(options), RESERVED, need_groups=False))
    except InputError:
        return []


def _survey(data: Any, given: dict[str, Any]) -> Peek:
    asked = Options.parse(given)
    seen = survey(data, asked)
    raw, sources = seen.frame, seen.sources
    found = Peek(sources=sources, columns=describe_columns(raw), options=given, guessed=[])
    if seen.study:
        return found
    try:
        guess = guess_options(raw, found.columns, Plan(**vars(asked)))
    except InputError:  # an option does not fit the data, as reading it will say
        return found
    added = {
        name: [*getattr(asked, name), *guess.options[name]]
        for name in ("by", "match")
        if name in guess.options
    }
    return replace(
        found,
        options=given | guess.options | added,
        guessed=list(guess.options),
        other_groups=guess.other_groups,
        notes=list(_cautions(guess)),
    )


def _cautions(guess: Guess) -> Iterator[str]:
    if guess.repeats:
        yield f"Rows that differ only in {listing(guess.repeats)} were taken as repeats of a case."
    if guess.is_doubtful:
        yield (
            "The groups do not share their cases evenly. Check that the group was set by the "
            "study, and is nothing that the model came up with."
        )


def _with_counts(found: Peek, table: Table, data: Any) -> Peek:
    frame, plan = table.frame, table.plan
    counts = frame["group"][frame["set_aside"] == ""].value_counts().sort_index()
    groups = {group: int(rows) for group, rows in counts.items() if group and rows}
    found = replace(found, sources=table.sources, groups=groups)
    if plan.reference is None and len(groups) > 1:
        plan = replace(plan, reference=guess_reference(groups))
        options = found.options | {"reference": plan.reference}
        found = replace(found, options=options, guessed=[*found.guessed, "reference"])
    design = pairing.Design(frame, choose_reference(frame, plan)[0])
    texts = _statuses_and_hashes(frame, design.plan)
    design.outcomes(texts["status"])
    notes = [notice.message for notice in (*table.notices, *check_setup(frame, plan))]
    if not plan.decision:
        notes.append("No decision was found, so all will be taken as equal; see --decision.")
    return replace(
        found,
        comparisons=_comparisons(design, texts),
        samples=samples_of(table),
        notes=found.notes + notes,
        command=command(data, found.options, (source.path for source in table.sources)),
    )


def _statuses_and_hashes(frame: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """What the audit's own pairing needs to know of the texts."""
    if len(frame) <= _MOST_READ:
        return score_rows(frame, replace(plan, cache=False, workers=1, scheduler=None), NO_METRICS)
    hashes = text_hashes(chain.from_iterable(cells.in_chunks(frame["rationale"])))
    status = cells.replace_where(frame["status"], frame["rationale"] == "", "empty")
    return pd.DataFrame({"status": status, "text_hash": hashes})


def _comparisons(design: pairing.Design, texts: pd.DataFrame) -> pd.DataFrame:
    plan, rows = design.plan, []
    for contrast in design.same_decision(texts):
        pairs, scenarios = contrast.rows.n_pairs, len(contrast.rows.scenarios)
        clears = is_enough(scenarios, pairs, plan.min_pairs, fixed=plan.is_of_scenarios)
        enough = "an all-clear" if clears else "a finding only"
        if not can_test(contrast.rows):
            has_repeats = can_test(replace(contrast.rows, fixed=True))
            enough = "a test with --scope scenarios" if has_repeats else "no test"
        sizes = {"n_pairs": pairs, "n_scenarios": scenarios, "enough for": enough}
        rows.append(contrast.keys | sizes)
    table = pd.DataFrame(rows).drop(columns="reference")
    table.attrs["min_pairs"] = plan.min_pairs
    return table
