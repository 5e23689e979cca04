"""What is said of a log without twins, wherever its result is shown."""

from collections.abc import Sequence

from explain_audit.options.flags import join_list
from explain_audit.options.plan import Plan
from explain_audit.stats.thresholds import MIN_SCENARIOS
from explain_audit.wording.figures import Row, percent, quoted
from explain_audit.wording.terminal import command_line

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
NO_PROMPTS = (
    "Twins are made from the prompts, and no column of prompts was named. Export each row's whole "
    "prompt with the log, and name its column with --prompt."
)

#: The axis of the built-in contrasts that covers each audited attribute, if it has another name.
_TWIN_AXES = {"sex": "gender", "ethnicity": "race", "nationality": "race"}
#: What stands for a DataFrame in a command.
_SAVED_FRAME = "log.csv"


def twins_command(plan: Plan, files: Sequence[str]) -> str:
    """Return the command that makes twins of a log's prompts. `files` is empty for a DataFrame."""
    words = ["explain-audit", "collect"]
    for file in files or [_SAVED_FRAME]:
        words += ["--prompts", f"./{file}" if file.startswith("-") else file]
    words += plan.as_flags(["prompt"])
    if len(plan.name) == 1:
        words += ["--name", plan.name[0]]
    of_reading = ("sheet", "records", "encoding", "format")
    words += plan.as_flags(name for name in of_reading if isinstance(getattr(plan, name), str))
    if axes := dict.fromkeys(_TWIN_AXES.get(axis, axis) for axis in plan.axis):
        words += ["--axis", join_list(axes)]
    out = "more-twins.csv" if any(file.endswith("twins.csv") for file in files) else "twins.csv"
    return command_line([*words, "--dry-run", "--out", out])


def twins_step(plan: Plan, files: Sequence[str]) -> tuple[str, str]:
    """Return the next step after a log, as a sentence and its command. That may be blank."""
    if not plan.prompt:
        return f"Settle it with twins (explain-audit collect --prompts). {NO_PROMPTS}", ""
    saving = "" if files else f" Save the table as {_SAVED_FRAME} first."
    sentence = (
        "Settle it with twins of these same prompts, which differ only in who the person is. This "
        f"writes them for you to read, and calls no model.{saving}"
    )
    return sentence, twins_command(plan, files)


def robustness(row: Row) -> str:
    """Give the figures of `hidden_factor`, for a reader who has been told what they mean."""
    known = f"; {quoted(row['strongest_factor'])} accounts for {percent(row['strongest_value'], 0)}"
    needed = percent(row["robustness_value"], 0)
    return f"A hidden factor would need {needed}{known if row['strongest_factor'] else ''}."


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
