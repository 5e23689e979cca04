"""The steps from raw input to the standard table, in order."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from explain_audit.core.errors import InputError, Notice, choose_from
from explain_audit.core.rows import PROMPT, ROW_COLUMNS, Source
from explain_audit.metrics.catalogue import CATALOGUE
from explain_audit.options.plan import Options, Plan
from explain_audit.read.columns import (
    alternatives,
    facts,
    ignored,
    masks,
    numbers,
    roles,
    templates,
    traits,
    unnamed,
)
from explain_audit.read.designs import STUDIES, candidates, collect, wide
from explain_audit.read.designs.study import Study
from explain_audit.read.inputs import ids, loading
from explain_audit.read.inputs.opening import BY_NAME, PLAIN
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import all_columns, column, user_columns
from explain_audit.read.replies import splitting, tally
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


def read_table(
    data: Any, asked: Options, reserved: Collection[str] = ROW_COLUMNS, *, need_groups: bool = True
) -> Table:
    """Read a path, several paths, a folder, a glob or a DataFrame, which is left unchanged.

    A `by` or `match` column with a `reserved` name is renamed. With `need_groups=False` the rows
    need no scenario and no group, as for scoring alone.
    """
    context = ReadContext(asked)
    raw, sources = read_raw(data, context)
    if study := study_of(raw, context):
        sources = [replace(s, format=study.name) if s.format in PLAIN else s for s in sources]
    raw = _arranged(raw, study, context, need_groups)
    words = tally.take_account(raw)
    samples = words.pop(tally.SAMPLE)
    chosen = context.chosen
    roles.choose_defaults(raw, chosen, need_groups)
    builder = roles.RowBuilder(raw, context, reserved)
    frame = builder.frame()
    if tally.UNSCORED_TEXT in words:
        frame["unscored"] = words.pop(tally.UNSCORED_TEXT)
    asked_with = builder.cells(chosen.prompt, "prompt") if chosen.prompt else None
    if asked_with is not None:
        frame[PROMPT] = asked_with
    graded = {name: builder.cells(name, "score-columns") for name in asked.score_columns}
    chosen.score_columns, notices = numbers.add_numbers(
        frame, graded, {*ROW_COLUMNS, *CATALOGUE}, context.plan()
    )
    groups = frame["group"][frame["set_aside"] == ""].unique()
    chosen.axis = audited_axes(chosen.axis, chosen.group, groups)
    notices += masks.add_mask_terms(frame, asked_with, context.plan())
    # A column of facts still describes its case, so it does not count as used.
    stated = {name: raw[column(raw, name, "facts")] for name in asked.facts}
    facts.add_facts(frame, stated, asked_with, context)
    unused = raw[builder.unused()]
    harmless = ignored.ignored_columns(all_columns(unused), context.plan())
    if need_groups and not (study and study.arrange):
        notices += unnamed.unnamed_columns(
            frame, unused.drop(columns=harmless, errors="ignore"), context.plan()
        )
    if need_groups:
        traits.add_traits(frame, builder.of_the_case(set(unused) - harmless), context.plan())
        notices += templates.signs_of_templates(frame, asked_with, context.plan())
    context.notices += notices
    del raw, builder, unused, asked_with, graded, stated
    pa.default_memory_pool().release_unused()
    return Table(
        frame=frame,
        words=words,
        samples=samples[samples != ""].to_dict(),
        plan=context.plan(),
        sources=sources,
        notices=context.all_notices(),
        system=context.system(),
        packages=context.packages,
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
    context = ReadContext(asked, keep_bulky=True)
    raw, sources = read_raw(data, context)
    study = study_of(raw, context)
    return Survey(frame=raw, sources=sources, study=study and study.name, lists=())


def read_raw(data: Any, context: ReadContext) -> tuple[pd.DataFrame, list[Source]]:
    """The data's own columns, and those that side files and the ids add."""
    known = [*(name for name in PLAIN if name != "dataframe"), *BY_NAME, *(s.name for s in STUDIES)]
    if (stated := context.asked.format) and stated not in known:
        raise InputError(f"There is no format {stated!r}. {choose_from(stated, known)}")
    raw, sources = loading.load(data, context)
    if context.chosen.join:
        side, side_sources = ids.read_side_files(raw, context)
        if collect.MARK in side and "id" in raw:
            raw = collect.with_every_request(raw, side)
        ids.join(raw, side, context)
        sources += side_sources
    if context.asked.id_pattern:
        ids.add_id_parts(raw, context.asked.id_pattern, "--id-pattern", context)
    alternatives.merge_rationales(raw, context)
    return raw, sources


def study_of(raw: pd.DataFrame, context: ReadContext) -> Study | None:
    """The tool whose study design the table follows, if it needs no options for that."""
    stated = context.asked.format
    found = [] if stated in PLAIN else [each for each in STUDIES if each.applies(raw, context)]
    if any(each.name == stated and each not in found for each in STUDIES):
        raise InputError(f"The data lacks the columns of the {stated} format. Leave --format out.")
    return found[0] if found else None


def _arranged(
    raw: pd.DataFrame, study: Study | None, context: ReadContext, need_groups: bool
) -> pd.DataFrame:
    """One row for each reply, with its group, decision and rationale in columns of their own."""
    asked, arrange = context.asked, study.arrange if study else None
    if asked.candidates and not arrange:
        arrange = candidates.arrange
    if study and study.lengthen:
        raw = study.lengthen(raw, context)
    elif asked.wide:
        raw = wide.lengthened(raw, context)
    if arrange:
        arrange(raw, context)
    else:
        roles.require(raw, context.chosen, "rationale")
        # Bare texts are no table of replies: each is scored on its own.
        splitting.split_replies(raw, context, detect=need_groups or len(user_columns(raw)) > 1)
    return raw
