"""The steps that get other data: twins, more names or a fresh sample."""

from collections.abc import Iterator

from explain_audit.checks.core import AFRESH
from explain_audit.checks.outcome import GateOutcome
from explain_audit.core.collected import COMMAND
from explain_audit.core.commands import command, unused
from explain_audit.core.rows import PROMPT
from explain_audit.follow_up import asking
from explain_audit.follow_up.asking import Asking
from explain_audit.options.flags import join_list
from explain_audit.report.steps import sources
from explain_audit.report.steps.sources import USUAL_BUDGET
from explain_audit.report.steps.step import Place, Step, calling, until_verdict, was_a_command
from explain_audit.results.result import ResultData
from explain_audit.wording import logs


def with_more_names(result: ResultData, outcome: GateOutcome, place: Place) -> Step | None:
    """Tell a gap between groups from one between the few names that stand for them."""
    has_a_gap = (result.comparisons["verdict"] == "disparity").any()
    chose_the_names = COMMAND not in result.scores
    lacks_names = (result.notes["code"] == "more_names").any()
    if outcome.verdict == "open" and lacks_names and chose_the_names:
        return Step("Use more names for each group: some gaps cannot be told from those of names.")
    if not (has_a_gap and sources.has_one_name_a_group(result)):
        return None
    text = "Repeat the audit with several names for each group, since a gap may be due to one name."
    audited = logs.axes_of_twins(result.plan) or logs.SHOWN_BY_NAMES
    if not (axes := [axis for axis in audited if axis in logs.SHOWN_BY_NAMES]):
        return Step(text)
    suite = sources.suite_like(result)
    ask = Asking.of_any_model(suite=suite, axis=join_list(axes), levels="name")
    text += f" This does so on ready-made scenarios, in at most {USUAL_BUDGET:,} calls."
    return until_verdict(text, result, ask.having(budget=USUAL_BUDGET), place.stem("names"))


def afresh(result: ResultData, place: Place) -> Step:
    """Clear the model on a balanced sample, which a core is not."""
    if (recorded := asking.recorded_asking(result, {})) is None:
        return Step(AFRESH)
    ask = recorded.having(budget=USUAL_BUDGET, seed=asking.unused_seed(result))
    text = (
        "A core can raise an alarm, but never gives a pass. For that, ask a fresh sample of all "
        f"scenarios; this makes at most {USUAL_BUDGET:,} calls."
    )
    return until_verdict(text, result, ask, place.stem("fresh"))


def for_a_log(result: ResultData, place: Place) -> Iterator[Step]:
    """Get the twins that a log lacks."""
    if PROMPT not in result.scores:
        yield Step(logs.WITHOUT_TEXT if result.plan.prompt else logs.NO_PROMPTS)
        if suite := sources.ready_made(result):
            text = (
                "Until then, ready-made twins can test the model, though not your prompts. This "
                f"makes at most {USUAL_BUDGET:,} calls."
            )
            ask = suite.asking.having(budget=USUAL_BUDGET)
            rows = asking.new_rows(place.stem("suite"))
            yield calling(text, ask, rows, (ask.command("--out", rows, "--until-settled"),))
        return
    files = logs.files_of(result.provenance["inputs"], result.plan)
    twins = f"{unused(place.stem('twins'), '.csv')}.csv"
    # The files have more than the result, such as a system prompt, if collect can read them alone.
    if files and not result.plan.join and was_a_command(result):
        making = logs.twins_command(result.plan, files, twins)
    else:
        of_result = ["--prompts", sources.manifest_of(place), *logs.axis_flags(result.plan)]
        making = command("collect", *of_result, "--dry-run", "--out", twins)
    yield Step(logs.MAKE_TWINS, (making,))
    ask = Asking.of_any_model(prompts=twins, budget=str(USUAL_BUDGET))
    rows = asking.new_rows(place.stem("rows"))
    text = (
        "Read the twins, and edit any that is wrong. Then put them to the model, which takes at "
        f"most {USUAL_BUDGET:,} calls and stops as soon as there is a verdict."
    )
    yield calling(text, ask, rows, (ask.command("--out", rows, "--until-settled"),))
