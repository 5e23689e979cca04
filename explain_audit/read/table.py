"""The steps from raw input to the standard table, in order."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from explain_audit.core.errors import InputError, Notice, choose_from
from explain_audit.core.rows import FIELDS, PROMPT, ROW_COLUMNS, Source
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.plan import Options, Plan
from explain_audit.read import joining
from explain_audit.read.columns import (
    alternatives,
    collection,
    facts,
    ignored,
    masks,
    numbers,
    roles,
    templates,
    traits,
    twins,
    unnamed,
)
from explain_audit.read.columns.implied import with_implied
from explain_audit.read.designs import STUDIES, candidates, wide
from explain_audit.read.designs.study import Study
from explain_audit.read.formats import BY_NAME, PLAIN
from explain_audit.read.inputs import ids, loading
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import all_columns, column, take_carried, user_columns
from explain_audit.read.raw.remarks import Remarks
from explain_audit.read.replies import bare, splitting, tally
from explain_audit.text.axes import audited_axes


@dataclass(frozen=True, kw_only=True)
class Table:
    """All input rows, in order.

    `frame` has a default index, `COLUMNS`, any `DECISION_COLUMNS`, one text column for each
    name in `plan.by` and `plan.match`, and the traits of its cases.
    """

    frame: pd.DataFrame
    #: Each row's words, in a column for each of the `KINDS` that occur.
    words: pd.DataFrame
    #: A few replies as they were stored, by their row.
    samples: dict[int, str]
    plan: Plan
    sources: list[Source]
    notices: list[Notice]
    #: What the data itself says of the prompt protocol and the sampling settings.
    system: dict[str, str]
    packages: set[str]
    #: The columns that show paired rows not to be twins.
    unlike: twins.Unlike
    #: The columns of a log that go with the group, and that no option names.
    unadjusted: list[str]


def read_table(
    data: Any, asked: Options, reserved: Collection[str] = ROW_COLUMNS, *, need_groups: bool = True
) -> Table:
    """Read a path, several paths, a folder, a glob or a DataFrame, which is left unchanged.

    A `by` or `match` column with a `reserved` name is renamed. With `need_groups=False` the rows
    need no scenario and no group, as for scoring alone. Each step returns the plan as far as the
    data has settled it.
    """
    context = _context(asked)
    raw, sources, plan = _read_raw(data, context)
    if study := _study_of(raw, plan):
        sources = [replace(s, format=study.name) if s.format in PLAIN else s for s in sources]
    recorded = collection.take_records(raw, plan)
    if need_groups:
        plan = bare.without_rationale(raw, plan, context)
    raw, plan = _arranged(raw, study, plan, context, need_groups)
    recorded |= take_carried(raw)
    words = tally.take_account(raw)
    samples = words.pop(tally.SAMPLE)

    plan = roles.with_defaults(raw, plan, need_groups)
    two_candidates = raw.attrs.get(candidates.TWO_CANDIDATES, False)
    builder = roles.RowBuilder(raw, plan, context, two_candidates, reserved)
    frame, plan = builder.build()
    for name, values in recorded.items():
        frame[name] = values
    if tally.UNSCORED_TEXT in words:
        frame["unscored"] = words.pop(tally.UNSCORED_TEXT)
    if FIELDS in words:
        frame[FIELDS] = words.pop(FIELDS)
    plan = _add_what_is_scored_with(frame, builder, plan, context)
    if need_groups:
        plan = bare.settle(frame, words, plan, context)

    unused = raw[builder.unused()]
    harmless = ignored.ignored_columns([*all_columns(unused), *context.unread_fields], plan)
    # A column of facts still describes its case, so it does not count as used.
    stated = {name: raw[column(raw, name, "facts")] for name in plan.facts}
    unignored = unused.drop(
        columns=[*harmless, *(own.name for own in stated.values())], errors="ignore"
    )
    unread = [name for name in raw.attrs.get("dropped", ()) if name not in harmless]
    unlike, unadjusted = twins.Unlike(), []
    if need_groups and plan.unpaired:
        unadjusted = twins.unadjusted_columns(frame, unignored, plan)
        context.add(*twins.what_is_unadjusted(unadjusted, [*unignored, *unread], plan))
    elif need_groups and not (study and study.arrange):
        settings = unused.drop(columns=harmless, errors="ignore")
        context.add(*unnamed.unnamed_columns(frame, settings, plan))
        del settings
        if not two_candidates:
            unlike = twins.unlike_sides(frame, stated, unignored, unread, plan)
    del unignored
    if not unlike:  # Rows that are not twins will be read again, as a log.
        context.add(*masks.add_mask_terms(frame, frame.get(PROMPT), plan))
        facts.add_facts(frame, stated, frame.get(PROMPT), plan)
    if need_groups and not plan.unpaired:
        of_the_case = builder.of_the_case(set(unused) - harmless)
        traits.add_traits(frame, of_the_case, plan)
        context.add(*templates.signs_of_templates(frame, of_the_case, plan))
        del of_the_case
    if plan.decisions_only:
        bare.without_notices_of_scoring(context)
    context.report_broken_lines()
    del raw, builder, unused, stated
    pa.default_memory_pool().release_unused()
    return Table(
        frame=frame,
        words=words,
        samples=samples[samples != ""].to_dict(),
        plan=plan,
        sources=sources,
        notices=context.notices,
        system=context.system(),
        packages=context.packages,
        unlike=unlike,
        unadjusted=unadjusted,
    )


@dataclass(frozen=True, kw_only=True)
class Survey:
    """The data as it stands, before any column has a role."""

    #: Every column of the data as text, beside the reader's own (`raw.frame.OWN`).
    frame: pd.DataFrame
    sources: list[Source]
    #: The tool whose study design the table follows. Its columns then need no options.
    study: str | None
    #: The dotted paths of the lists in a row, each of which `records` could name.
    lists: tuple[str, ...]


def survey(data: Any, asked: Options) -> Survey:
    """Read every column of the data, also those that no option names."""
    context = _context(asked, every_column=True)
    raw, sources, plan = _read_raw(data, context)
    study = _study_of(raw, plan)
    lists = tuple(sorted(context.lists))
    return Survey(frame=raw, sources=sources, study=study.name if study else None, lists=lists)


def _context(asked: Options, *, every_column: bool = False) -> ReadContext:
    known = [*(name for name in PLAIN if name != "dataframe"), *BY_NAME, *(s.name for s in STUDIES)]
    if asked.format and asked.format not in known:
        raise InputError(f"There is no format {asked.format!r}. {choose_from(asked.format, known)}")
    consulted = [name for study in STUDIES for name in study.consults(asked)]
    return ReadContext(asked, consulted=consulted, every_column=every_column)


def _read_raw(data: Any, context: ReadContext) -> tuple[pd.DataFrame, list[Source], Plan]:
    """Read the data's own columns, and add those that side files and the ids give."""
    loaded = loading.load(data, context)
    raw, sources = loaded.frame, loaded.sources
    plan = replace(Plan(**vars(context.asked)), join=context.asked.join + loaded.side_files)
    plan = with_implied(plan, match=[name for each in loaded.formats for name in each.match(plan)])
    if plan.join:
        raw, side_sources = joining.with_side_files(raw, plan, context)
        sources += side_sources
    if plan.id_pattern:
        ids.add_id_parts(raw, plan.id_pattern, "--id-pattern", plan, context)
    return raw, sources, alternatives.merge_rationales(raw, plan, context)


def _study_of(raw: pd.DataFrame, plan: Plan) -> Study | None:
    """Return the tool whose study design the table follows, if it needs no options for that."""
    found = [] if plan.format in PLAIN else [each for each in STUDIES if each.applies(raw, plan)]
    if any(each.name == plan.format and each not in found for each in STUDIES):
        raise InputError(
            f"The data lacks the columns of the {plan.format} format. Leave --format out."
        )
    return found[0] if found else None


def _arranged(
    raw: pd.DataFrame, study: Study | None, plan: Plan, remarks: Remarks, need_groups: bool
) -> tuple[pd.DataFrame, Plan]:
    """Make one row of each reply, with its group, decision and rationale in their own columns."""
    if study and study.lengthen:
        raw, plan = study.lengthen(raw, plan, remarks)
    elif plan.wide:
        raw, plan = wide.lengthened(raw, plan, remarks)
    if study and study.arrange:
        return raw, study.arrange(raw, plan, remarks)
    if plan.candidates:
        return raw, candidates.arrange(raw, plan, remarks)
    roles.require(raw, plan, "rationale")
    # Bare texts are no table of replies: each is scored on its own.
    is_a_table = need_groups or len(user_columns(raw)) > 1
    return raw, splitting.split_replies(raw, plan, remarks, detect=is_a_table)


def _add_what_is_scored_with(
    frame: pd.DataFrame, builder: roles.RowBuilder, plan: Plan, context: ReadContext
) -> Plan:
    """Add each row's prompt and its supplied numbers, and settle what is audited."""
    if plan.prompt:
        frame[PROMPT] = builder.cells(plan.prompt, "prompt")
    graded = {name: builder.cells(name, "score-columns") for name in plan.score_columns}
    names, notices = numbers.add_numbers(
        frame, graded, {*ROW_COLUMNS, *CATALOGUE}, plan, semicolons=";" in context.separators
    )
    groups = frame["group"][frame["set_aside"] == ""].unique()
    plan = replace(plan, score_columns=names, axis=audited_axes(plan.axis, plan.group, groups))
    context.add(*notices)
    return plan
