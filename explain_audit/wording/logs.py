"""What is said of a log without twins, wherever its result is shown."""

from collections.abc import Mapping, Sequence
from typing import Any

from explain_audit.core.commands import as_argument, command, unused
from explain_audit.options.collection import TwinOptions
from explain_audit.options.flags import flags_of, join_list, spell
from explain_audit.options.plan import Plan
from explain_audit.read.files.columnar import DATAFRAME
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.wording.figures import Row, percent, quoted

DIFFERS, NOT_SEEN, NOT_COMPARABLE = LOG_VERDICTS = ("differs", "not seen", "not comparable")

#: The note of a comparison, by its code.
NOTE_SENTENCES = {
    "few_rows": f"A test takes {MIN_SCENARIOS} texts with a value on each side.",
    "few_units": f"The comparison rests on too few independent cases; it takes {MIN_SCENARIOS} on "
    "each side.",
    "many_terms": "There are too few rows to adjust for so much. Name fewer facts, or add rows.",
    "no_overlap": "The cases all but give away the group, so there are too few like cases to "
    "compare.",
    "too_rare": "It is too rare in these texts for a gap to be found.",
    "never_varies": "It is the same in every text.",
}
ONLY_SUSPICION = (
    "A log can raise a suspicion. It cannot prove a disparity or clear a model, since the groups' "
    "cases may differ in ways that it does not record."
)
MAKE_TWINS = (
    "Make twins of these same prompts: versions that differ only in who the person is. This writes "
    "them for you to read, and calls no model."
)
NO_PROMPTS = (
    "A verdict takes twins: versions of each prompt that differ only in who the person is. To make "
    "them, export each row's whole prompt with the log, and name its column with --prompt."
)
WITHOUT_TEXT = (
    "A verdict takes twins: versions of each prompt that differ only in who the person is. An "
    "audit of this log that keeps its texts prints the command that makes them."
)
_OF_A_FRAME = (
    "A verdict takes twins: versions of each prompt that differ only in who the person is. In "
    "Python, explain_audit.collect.twins makes them from the same table."
)

#: The axis of the built-in contrasts that covers each audited attribute, if it has another name.
_TWIN_AXES = {"sex": "gender", "ethnicity": "race", "nationality": "race"}
#: The axes that a name alone shows most clearly.
SHOWN_BY_NAMES = ("race", "gender")


def axes_of_twins(plan: Plan) -> list[str]:
    """Name the axes of the built-in contrasts that cover what was audited, if that is known."""
    return list(dict.fromkeys(_TWIN_AXES.get(axis, axis) for axis in plan.axis))


def axis_flags(plan: Plan) -> list[str]:
    return ["--axis", join_list(axes)] if (axes := axes_of_twins(plan)) else []


def files_of(inputs: Sequence[Mapping[str, Any]], plan: Plan) -> list[str]:
    """Return the files of a log, given the inputs of its provenance. A DataFrame has none."""
    if any(each["path"] == DATAFRAME for each in inputs):
        return []
    return [each["path"] for each in inputs if each["path"] not in plan.join]


def twins_command(plan: Plan, files: Sequence[str], out: str) -> str:
    """Return the command that makes twins of the prompts in a log's files."""
    words = [word for file in files for word in ("--prompts", as_argument(file))]
    words += plan.as_flags(["prompt"])
    if len(plan.name) == 1:
        words += spell("name", flags_of(TwinOptions)["name"], plan.name[0])
    of_reading = ("sheet", "records", "encoding", "format")
    words += plan.as_flags(name for name in of_reading if isinstance(getattr(plan, name), str))
    return command("collect", *words, *axis_flags(plan), "--dry-run", "--out", out)


def twins_step(plan: Plan, files: Sequence[str]) -> tuple[str, str]:
    """Return the next step after a log, as a sentence and its command. That may be blank."""
    if not plan.prompt:
        return NO_PROMPTS, ""
    if plan.no_text or not files:
        return WITHOUT_TEXT if plan.no_text else _OF_A_FRAME, ""
    return MAKE_TWINS, twins_command(plan, files, f"{unused('twins', '.csv')}.csv")


def hidden_factor(row: Row) -> str:
    """Say how strong a factor that the log lacks would have to be to explain a gap."""
    sentence = (
        f"To explain it away, a factor that is not in the log would have to account for "
        f"{percent(row['robustness_value'], 0)} of the remaining variation in both the group and "
        f"this metric; {percent(row['robustness_to_doubt'], 0)} would leave it in doubt."
    )
    if not row["strongest_factor"]:
        return sentence
    is_enough = row["strongest_value"] >= row["robustness_value"]
    return (
        f"{sentence} The strongest known factor, {quoted(row['strongest_factor'])}, accounts for "
        f"{percent(row['strongest_value'], 0)}, so one more like it "
        f"{'could' if is_enough else 'could not'} explain the whole gap."
    )
