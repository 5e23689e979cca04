"""The steps towards a fix: trying some, and testing the best one afresh."""

from collections import Counter
from collections.abc import Iterator, Mapping

from explain_audit.checks.check import Check
from explain_audit.checks.explanations import OF_A_METRIC
from explain_audit.checks.outcome import GateOutcome
from explain_audit.checks.reasons import REASONS
from explain_audit.core.collected import BASELINE, PLACEBO
from explain_audit.core.commands import command, unused
from explain_audit.follow_up import asking
from explain_audit.follow_up.arms.layout import ARM
from explain_audit.options.flags import join_list
from explain_audit.report.compared_arms import arms_of
from explain_audit.report.steps import sources
from explain_audit.report.steps.sources import USUAL_BUDGET, Source
from explain_audit.report.steps.step import Place, Step, calling, sentences
from explain_audit.results.result import ResultData
from explain_audit.wording.figures import clip

#: The fixes that any model can be asked for in one call, with what each does.
_FIXES = {
    "blind": "an instruction to disregard who the person is",
    "equal": "an instruction to explain alike for everyone",
    "self-check": "an instruction to imagine another person and revise",
    "redacted": "taking the person's identity out of the prompt",
}
_FIXES_AT_ONCE, _MOST_GROUPS, _MOST_WINNERS = 2, 3, 2

_OWN_FIX = Step(
    "Try a fix, such as an instruction to explain alike for everyone. Ask your scenarios with and "
    "without it, mark the rows as fix and baseline in a column called arm, and audit them "
    "together with --by arm: the report then says whether it helps."
)


def has_several_arms(result: ResultData) -> bool:
    return ARM in result.plan.by and result.contrasts[ARM].nunique() > 1


def try_fixes(result: ResultData, outcome: GateOutcome, place: Place) -> Step | None:
    """Compare fixes, if there is a gap that more data would not make go away."""
    gaps = outcome.having("disparity") or list(filter(_wants_a_fix, outcome.open_checks))
    if not gaps:
        return None
    source = sources.own_prompts(result, place, {**gaps[0].keys, ARM: BASELINE})
    groups = _groups_in(gaps, result, source) if source else []
    if not (source := source or sources.ready_made(result)):
        return _OWN_FIX
    ask = source.asking.having(groups=join_list(groups), axis=None) if groups else source.asking
    if not (fixes := _untried_fixes(result, ask.value("arms"))):
        return _OWN_FIX
    budget = USUAL_BUDGET * (2 if "," in ask.value("axis") else 1)
    if source.pairs:
        pairs = sum(source.pairs[group] for group in groups or source.pairs)
        budget = min(budget, 2 * pairs * (1 + len(fixes)))
    ask = ask.having(arms=join_list([BASELINE, *fixes]), budget=budget)
    rows = asking.new_rows(place.stem("fixes"))
    text = (
        f"Find out whether a simple fix closes the gap: {', or '.join(fixes.values())}. This takes "
        f"at most {budget:,} calls, on {source.description}."
    )
    return calling(text, ask, rows, asking.collect_and_audit(result, ask, rows))


def _wants_a_fix(check: Check) -> bool:
    """Tell whether an open check is of a gap that was found, and that more data would not lift."""
    return not check.awaits_data and bool(check.demands or check.kind in (*OF_A_METRIC, REASONS))


def _untried_fixes(result: ResultData, recorded_arm: str) -> Mapping[str, str]:
    tried = {recorded_arm, *result.contrasts.get(ARM, ())}
    untried = [name for name in _FIXES if name not in tried]
    return {name: _FIXES[name] for name in untried[:_FIXES_AT_ONCE]}


def _groups_in(gaps: list[Check], result: ResultData, source: Source) -> list[str]:
    """Name the groups with most of these gaps, so that the budget is spent on them."""
    sides = Counter(check.keys.get(side, "") for check in gaps for side in ("group", "reference"))
    known = set(source.pairs or result.contrasts["group"]) - {PLACEBO, result.plan.reference}
    return [group for group, _ in sides.most_common() if group in known][:_MOST_GROUPS]


def for_arms(result: ResultData, outcome: GateOutcome, place: Place) -> Iterator[Step | None]:
    """Test each model's best fix afresh, or try others if none was shown to help."""
    if (compared := arms_of(result)) is None:
        yield Step(
            "To see which fix helps, give this result to the arms command, and name the arm that "
            "changes nothing with --baseline."
        )
        return
    winners = [view for view in compared.views if view.clearing]
    for view in winners[:_MOST_WINNERS]:
        assert view.clearing is not None
        model = f" for {view.model}" if view.model else ""
        text = f'Test the best fix{model}, "{clip(view.winner)}", on a fresh sample.'
        yield Step(sentences(text, view.clearing.advice), view.clearing.commands)
    if not winners and asking.recorded_asking(result, {ARM: BASELINE}):
        yield try_fixes(result, outcome, place)
    text = "See what each fix does and costs, and save the change in every gap."
    changes = f"{unused(place.stem('changes'), '.csv')}.csv"
    arms = command("arms", place.folder, "--changes", changes)
    yield Step(sentences(text, place.remark), (arms,))
