"""The steps that get more data or twins. Each says how many calls it makes at most."""

import math
from collections.abc import Iterator

from explain_audit.checks.core import AFRESH
from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.size import affordable
from explain_audit.core.commands import command, unused
from explain_audit.core.rows import PROMPT
from explain_audit.follow_up import asking
from explain_audit.follow_up.asking import Asking
from explain_audit.options.flags import join_list
from explain_audit.report.steps import sources
from explain_audit.report.steps.sources import USUAL_BUDGET, Source
from explain_audit.report.steps.step import Place, Step, calling, was_a_command
from explain_audit.results.result import ResultData
from explain_audit.stats.sizes import roughly
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS
from explain_audit.wording import logs
from explain_audit.wording.figures import count

#: The most times that a suite asks a prompt, unless it is told otherwise.
_REPEATS_OF_A_SUITE = 3
#: A few failed calls must not leave the data just short of the size that a pass takes.
_SPARE = 1.1


def _until_verdict(text: str, result: ResultData, ask: Asking, stem: str) -> Step:
    rows = asking.new_rows(stem)
    return calling(text, ask, rows, asking.collect_until_verdict(result, ask, rows))


def more_data(result: ResultData, outcome: GateOutcome, place: Place) -> Step | None:
    """Say what a pass takes, and ask for it only if a team can afford it."""
    advice = outcome.advice
    waiting = [check for check in outcome.checks if check.awaits_data]
    if not waiting or advice.size is None:
        return None
    now = max(advice.now[0], 1)
    made = _calls_for_one_model(result)
    calls = roughly(_SPARE * made * advice.size / max(advice.now[1], 1))
    takes = (
        f"A pass would take about {count(advice.size, advice.unit)} for each group, and there are "
        f"{'' if now == advice.now[1] else 'as few as '}{advice.now[0]:,}."
    )
    is_affordable = calls <= affordable("call", made)
    source = sources.own_prompts(result, place, waiting[0].keys)
    if is_affordable and source and _repeats_help(result, source, now):
        return _ask_more_often(result, source, place, takes, calls)
    if is_affordable and advice.is_within_reach:
        each = " for each model" if _models(result) > 1 else ""
        return Step(f"{takes} That is about {calls:,} calls{each}. {advice.how_to_collect()}")
    return Step(f"{takes} That is out of reach. {_instead(result, now)}")


def _models(result: ResultData) -> int:
    return result.contrasts["model"].nunique() if "model" in result.plan.by else 1


def _calls_for_one_model(result: ResultData) -> float:
    return float((result.scores["set_aside"] == "").sum() / _models(result))


def _repeats_help(result: ResultData, source: Source, scenarios: int) -> bool:
    """Repeats stand in for scenarios once there are enough, and if the replies can vary."""
    suite, temperature = source.asking.value("suite"), source.asking.value("temperature")
    if suite in sources.SUITES:
        return True
    can_vary = bool(suite) or temperature not in ("0", "0.0")  # a suite's repeats have new names
    return can_vary and (scenarios >= ENOUGH_SCENARIOS or result.plan.is_of_scenarios)


def _ask_more_often(
    result: ResultData, source: Source, place: Place, takes: str, calls: int
) -> Step:
    ask = source.asking
    if source.pairs:
        # The reference is now asked once for each other group, and no longer once for all.
        calls = roughly(calls * 2 * len(source.pairs) / (len(source.pairs) + 1))
        repeats = math.ceil(calls / (2 * sum(source.pairs.values())))
    else:
        usual = _REPEATS_OF_A_SUITE if ask.value("suite") else 1
        before = int(ask.value("repeats")) if ask.value("repeats").isdecimal() else usual
        repeats = math.ceil(before * calls / _calls_for_one_model(result))
    ask = ask.having(repeats=repeats, budget=calls, seed=asking.unused_seed(result))
    text = (
        f"{takes} Repeats can do as much: this draws a fresh sample of at most {calls:,} calls, "
        f"on {source.description}."
    )
    return _until_verdict(text, result, ask, place.stem("more"))


def _instead(result: ResultData, size: int) -> str:
    """Say what smaller amount of data would still tell something."""
    if result.plan.is_of_scenarios or size >= ENOUGH_SCENARIOS:
        return (
            "State what this audit does rule out, and plan the next on fewer groups and on the "
            "few measures that matter most to you, which takes less."
        )
    if size < MIN_SCENARIOS:
        return f"Add scenarios all the same: with {MIN_SCENARIOS}, a large gap can be found."
    return (
        "A large gap can still be found with this many. For a verdict on these scenarios alone, "
        "ask each several times, and audit with --scope scenarios."
    )


def with_more_names(result: ResultData, outcome: GateOutcome, place: Place) -> Step | None:
    """Tell a gap between groups from one between the few names that stand for them."""
    has_a_gap = (result.comparisons["verdict"] == "disparity").any()
    if outcome.verdict == "open" and (result.notes["code"] == "more_names").any():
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
    return _until_verdict(text, result, ask.having(budget=USUAL_BUDGET), place.stem("names"))


def afresh(result: ResultData, place: Place) -> Step:
    """Clear the model on a balanced sample, which a core is not."""
    if (recorded := asking.recorded_asking(result, {})) is None:
        return Step(AFRESH)
    ask = recorded.having(budget=USUAL_BUDGET, seed=asking.unused_seed(result))
    text = (
        "A core can raise an alarm, but never gives a pass. For that, ask a fresh sample of all "
        f"scenarios; this makes at most {USUAL_BUDGET:,} calls."
    )
    return _until_verdict(text, result, ask, place.stem("fresh"))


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
