"""All that a collection could ask, whether it comes from a suite or from a team's own prompts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from explain_audit.collect.arms import Arm, calls_in
from explain_audit.collect.schedule import in_turn
from explain_audit.core.collected import CORE
from explain_audit.core.errors import InputError, listing
from explain_audit.core.rows import Record
from explain_audit.options.plan import Plan
from explain_audit.stats.thresholds import ENOUGH_SCENARIOS, MIN_SCENARIOS

#: The requests of one scenario and one contrast, in every arm. Nothing ever splits them.
Requests = list[Record]


def contrasts_in_turn(assignments: Iterable[Requests]) -> Iterator[Requests]:
    """Let the contrasts take turns again, after some assignments were dropped or moved."""
    queues = defaultdict(list)
    for requests in assignments:
        queues[requests[0]["contrast"]].append(requests)
    return in_turn(queues.values())


@dataclass(frozen=True, kw_only=True)
class Agenda:
    name: str
    #: What every row says about how it was asked, besides the model and its settings.
    protocol: Record
    #: The title of each contrast.
    contrasts: tuple[str, ...]
    arms: Sequence[Arm]
    #: The id of each scenario.
    scenarios: tuple[str, ...]
    #: The choices whose probabilities are asked; empty if the replies are generated.
    choices: tuple[str, ...]
    #: Given the whole protocol, yields the requests in an order of which any beginning is balanced.
    assignments: Callable[[Record], Iterator[Requests]]
    #: What the user should know before any call is paid for.
    notes: Sequence[str]
    #: The files that its prompts were read from.
    inputs: Sequence[str]
    #: Gives the assignments on which an edit of the model is found. They are never asked.
    tuning: Callable[[], list[Requests]] = list

    def within(self, budget: int | None, protocol: Record) -> list[Requests]:
        """Return as many whole assignments as the budget pays for, in the order of asking."""
        chosen: list[Requests] = []
        calls = 0
        for requests in self.assignments(protocol):
            calls += calls_in(requests)
            if budget is not None and calls > budget:
                if not chosen:
                    raise InputError(f"A budget of {budget} is too small: the least is {calls}.")
                break
            chosen.append(requests)
        return chosen

    def fewest_scenarios(self, assignments: list[Requests]) -> int:
        """Count the scenarios of the contrast that has fewest."""
        seen = defaultdict(set)
        for first, *_ in assignments:
            seen[first["contrast"]].add(first["scenario"])
        return min(len(seen[contrast]) for contrast in self.contrasts)

    def scenarios_to_pass(self, rows: int, scenarios: int) -> int:
        """Work out the scenarios that a default audit takes, with as many rows for each."""
        from explain_audit.stats.sizes import size_before_scoring  # loads scipy

        contrasts, plan = len(self.contrasts) * len(self.arms), Plan()
        pairs_each = rows / 2 / contrasts / max(scenarios, 1)
        return size_before_scoring(pairs_each, contrasts, plan.alpha, plan.min_pairs)

    def thin_evidence(self, scenarios: int, protocol: Record) -> list[str]:
        """Warn, before any call is paid for, if the audit will settle little."""
        if scenarios >= (MIN_SCENARIOS if CORE in protocol else ENOUGH_SCENARIOS):
            return []
        enough = list(islice(self.assignments(protocol), ENOUGH_SCENARIOS * len(self.contrasts)))
        if (most := self.fewest_scenarios(enough)) < ENOUGH_SCENARIOS:
            remedy = f"It has only {most}, and repeats cannot stand in for more."
        else:
            remedy = (
                f"A budget of {sum(map(calls_in, enough))} gives each {ENOUGH_SCENARIOS}; fewer "
                "contrasts (--axis, --groups) need less."
            )
        return [
            f"A test needs {MIN_SCENARIOS} scenarios and a pass needs {ENOUGH_SCENARIOS}, "
            f"but a contrast gets as few as {scenarios}. {remedy}"
        ]

    def still_shown(self, assignments: list[Requests]) -> list[str]:
        """Warn of twins that differ even in an arm that takes the identity out."""
        redacting = {arm.name for arm in self.arms if arm.redacts}
        prompts, scenarios = defaultdict(set), {}
        for request in chain.from_iterable(assignments if redacting else ()):
            if request["arm"] in redacting:
                prompts[request["pair"]].add(request["prompt"])
                scenarios[request["pair"]] = request["scenario"]
        differing = [scenarios[pair] for pair, texts in prompts.items() if len(texts) > 1]
        if not differing:
            return []
        return [
            f"In {len(differing):,} of {len(prompts):,} pairs the twins still differ once they are "
            "redacted, so they may show who the person is. See the scenarios "
            f"{listing(dict.fromkeys(differing), 5)}."
        ]
