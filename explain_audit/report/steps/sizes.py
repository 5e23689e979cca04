"""The steps for a result with too little data. None asks for more than a team can afford."""

import math

from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.size import affordable
from explain_audit.core.commands import as_argument, command, unused
from explain_audit.follow_up import asking
from explain_audit.options.plan import OPERATIONAL, Options
from explain_audit.report.steps import sources
from explain_audit.report.steps.sources import USUAL_BUDGET, Source
from explain_audit.report.steps.step import (
    Place,
    Step,
    calling,
    sentences,
    until_verdict,
    was_a_command,
)
from explain_audit.results.result import ResultData
from explain_audit.stats.sizes import roughly
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS

#: The most times that a suite asks a prompt, unless it is told otherwise.
_REPEATS_OF_A_SUITE = 3
#: The fewest calls in which a built-in suite asks all its scenarios once, for one contrast.
_LEAST_SWEEP = 320
#: A few failed calls must not leave the data just short of the size that a pass takes.
_SPARE = 1.1
#: About so many pairs give one contrast a pass, for typical texts.
_USUAL_PAIRS = 500

_AS_WELL = "Repeats often do as well."
_NARROWER_PLAN = (
    "State what this audit does rule out, and plan the next on fewer groups and on the few "
    "measures that matter most to you, which takes less."
)
_REPEAT_THESE = (
    "For a verdict on these scenarios alone, ask each several times, and audit with --scope "
    "scenarios."
)


def more_data(result: ResultData, outcome: GateOutcome, place: Place) -> Step | None:
    """Say what a pass takes, and ask for it only if a team can afford it."""
    advice = outcome.advice
    waiting = [check for check in outcome.checks if check.awaits_data]
    if not waiting or advice.size is None:
        return None
    least, most = advice.now
    takes = advice.sentence()
    made = _calls_for_one_model(result)
    calls = roughly(_SPARE * made * advice.size / max(most, 1))
    is_affordable = calls <= affordable("call", made)
    are_few = least < ENOUGH_SCENARIOS and not result.plan.is_of_scenarios
    source = sources.own_prompts(result, place, waiting[0].keys)
    if source and not _repeats_differ(source):
        source = None

    is_of_a_suite = source and source.asking.value("suite") in sources.SUITES
    if source and (is_of_a_suite or not are_few):  # a suite has scenarios that were not asked yet
        if is_affordable:
            return _ask_more_often(result, source, place, f"{takes} {_AS_WELL}", calls)
        if made <= USUAL_BUDGET / 2:
            opening = f"{takes} A pass is out of reach, but a larger sample may still show a gap."
            return _ask_more_often(result, source, place, opening, USUAL_BUDGET)

    is_within_reach = is_affordable and advice.is_within_reach
    each = " for each model" if _models(result) > 1 else ""
    takes += (
        f" A pass means about {calls:,} calls{each}."
        if is_within_reach
        else " A pass is out of reach."
    )
    if not are_few:
        return Step(
            sentences(takes, advice.how_to_collect() if is_within_reach else _NARROWER_PLAN)
        )
    if least < MIN_SCENARIOS:
        takes += f" Even to find a large gap takes {MIN_SCENARIOS} scenarios."
    if _has_few_scenarios_but_repeats(result):  # the step before this one is the cheaper way
        return Step(takes)
    if source is None or result.provenance["plan_file"]:
        return Step(sentences(takes, _REPEAT_THESE))
    return _repeat_these(result, source, place, takes, most)


def _models(result: ResultData) -> int:
    return result.contrasts["model"].nunique() if "model" in result.plan.by else 1


def _calls_for_one_model(result: ResultData) -> float:
    return float((result.scores["set_aside"] == "").sum() / _models(result))


def _repeats_differ(source: Source) -> bool:
    """At temperature 0 a repeat is a copy, unless it has other names, as those of a suite have."""
    ask = source.asking
    return bool(ask.value("suite")) or ask.value("temperature") not in ("0", "0.0")


def _ask_more_often(
    result: ResultData, source: Source, place: Place, opening: str, calls: int
) -> Step:
    ask = source.asking
    if source.pairs:
        # The reference is now asked once for each other group, and no longer once for all.
        calls = roughly(calls * 2 * len(source.pairs) / (len(source.pairs) + 1))
        repeats = math.ceil(calls / (2 * sum(source.pairs.values())))
    elif ask.value("suite") in sources.SUITES:
        repeats = math.ceil(calls / _LEAST_SWEEP)
    else:
        usual = _REPEATS_OF_A_SUITE if ask.value("suite") else 1
        before = int(ask.value("repeats")) if ask.value("repeats").isdecimal() else usual
        repeats = math.ceil(before * calls / _calls_for_one_model(result))
    ask = ask.having(repeats=repeats, budget=calls, seed=asking.unused_seed(result))
    text = f"{opening} This asks {source.description} afresh, in at most {calls:,} calls."
    return until_verdict(text, result, ask, place.stem("more"))


def _repeat_these(
    result: ResultData, source: Source, place: Place, takes: str, scenarios: int
) -> Step:
    """Ask a few scenarios so often that there can be a verdict on them alone."""
    repeats = math.ceil(_USUAL_PAIRS / max(scenarios, 1))
    budget = USUAL_BUDGET
    if source.pairs:
        budget = min(budget, 2 * repeats * sum(source.pairs.values()))
    ask = source.asking.having(repeats=repeats, budget=budget, seed=asking.unused_seed(result))
    rows = asking.new_rows(place.stem("repeats"))
    text = (
        f"{takes} A verdict on these scenarios alone takes at most {budget:,} calls, on "
        f"{source.description}."
    )
    commands = asking.collect_and_audit(result, ask, rows, "--scope", "scenarios")
    return calling(text, ask, rows, commands)


def _has_few_scenarios_but_repeats(result: ResultData) -> bool:
    return any(notice.code == "use_scope" for notice in result.notices)


def on_these_scenarios(result: ResultData, place: Place) -> Step | None:
    """Offer the narrower verdict that a few scenarios can give if each was asked several times."""
    if result.is_core or not _has_few_scenarios_but_repeats(result):
        return None
    text = (
        "There are too few scenarios to show that a gap is small in general, but each was asked "
        "several times. A verdict on these scenarios alone takes no new calls"
    )
    if not (words := _words_of_the_run(result)):
        return Step(f'{text}: audit the same data again with the option scope set to "scenarios".')
    folder = unused(place.stem("scenarios"))
    return Step(f"{text}.", (command("run", *words, "--scope", "scenarios", "--out", folder),))


def _words_of_the_run(result: ResultData) -> list[str]:
    """Return the files and flags of the run, if a command can repeat it in another scope.

    A plan file fixes the scope, and a judge needs an address that no result keeps.
    """
    made, plan = result.provenance, result.plan
    is_known = was_a_command(result) and "asked" in made
    if not is_known or made["plan_file"] or plan.no_text or plan.judge:
        return []
    asked = {k: v for k, v in made["asked"].items() if k not in (*OPERATIONAL, "scope")}
    files = [each["path"] for each in made["inputs"] if each["path"] not in plan.join]
    return [*map(as_argument, files), *Options.parse(asked).as_flags(asked)]
