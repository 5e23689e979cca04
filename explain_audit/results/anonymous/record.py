"""The plan and the provenance of a result without text."""

from collections.abc import Mapping
from typing import Any

from explain_audit.core.commands import as_argument, command
from explain_audit.options.gate_rules import GateRules
from explain_audit.options.plan import OPERATIONAL, Plan, PlanTables
from explain_audit.read.raw.labels import respell
from explain_audit.results.anonymous.rows import Hider
from explain_audit.results.anonymous.stand_ins import HIDDEN, StandIns

#: Options that name columns, metrics, questions or models, or choose among words of ours.
#: Numbers and switches pass too. Any other option that `hidden_plan` does not set is left out.
NAMING_OPTIONS = """rationale scenario group decision name match by expected prompt ignore cluster
    facts score_columns format encoding records candidates id part metrics without axis
    embedding_model questions judge judge_backend margins scope look_sizes discover
    device""".split()
#: The entries of the provenance that describe the software.
_OF_THE_SOFTWARE = """created packages lexicons masking_lexicons text_version metric_versions
    scoring_code embedding_model""".split()


def _kept(values: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """The numbers and switches, and the entries with these names."""
    return {
        name: value
        for name, value in values.items()
        if name in names or isinstance(value, int | float)
    }


def hidden_plan(plan: Plan, hider: Hider, findings: Mapping[str, str]) -> Plan:
    """The plan, with stand-ins in the options that quote the data or name `findings`."""

    def label(typed: str) -> str:
        spelled = respell(typed, hider.labels)
        return hider.label(spelled) if spelled in hider.labels else hider.own_words(typed)

    def kept_value(typed: str) -> str:
        spelled = respell(typed, hider.labels)
        return hider.label(spelled) if spelled in hider.labels else hider.decision(typed)

    def kept_values(values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(kept_value, values)))

    gate = dict(plan.gate)
    if "groups" in gate:
        gate["groups"] = [label(group) for group in GateRules.parse(gate).groups]
    if "waive" in gate:
        gate["waive"] = [findings.get(code, code) for code in GateRules.parse(gate).waive]
    hidden: dict[str, Any] = {
        "no_text": True,
        "reference": plan.reference and label(plan.reference),
        "wide": tuple(map(label, plan.wide)),
        "gate": gate,
        "where": {column: kept_values(values) for column, values in plan.where.items()},
        "positive": plan.positive and hider.decision(plan.positive),
        "contrast": tuple(map(hider.decision, plan.contrast)),
        "mask": tuple(sorted(map(StandIns("term", plan.mask), plan.mask))),
        "join": tuple(map(hider.file, plan.join)),
        "lexicons": dict.fromkeys(plan.lexicons, HIDDEN),
        "judge_options": _kept(plan.judge_options, ["version"]),
        "system": {key: hider.own_words(text) for key, text in plan.system.items()},
    }
    for name in ("sheet", "id_pattern", "decision_pattern"):
        hidden[name] = getattr(plan, name) and HIDDEN
    return Plan(**_kept(vars(plan), NAMING_OPTIONS) | hidden)


def hidden_provenance(made: dict[str, Any], plan: Plan, hider: Hider) -> dict[str, Any]:
    """The provenance, told again from the hidden `plan`. A file is known by its hash alone."""
    inputs = [
        {"path": hider.file(source["path"])}
        | {key: source[key] for key in ("format", "sha256", "rows")}
        for source in made["inputs"]
    ]
    plan_file = made["plan_file"]
    if plan_file:
        plan_file = {
            "path": hider.own_words(plan_file["path"]),
            "sha256": plan_file["sha256"],
            "overridden": plan_file["overridden"],
        }
    options = plan.to_json()
    asked = {name: options[name] for name in made.get("asked", ()) if name in options}
    return _kept(made, _OF_THE_SOFTWARE) | {
        "inputs": inputs,
        "plan_file": plan_file,
        "asked": asked,
        "command": _command([source["path"] for source in inputs], asked, plan),
        "system": dict(plan.system),
    }


def _command(files: list[str], asked: dict[str, Any], plan: Plan) -> str:
    """The run as a command. It repeats the run once the stand-ins are replaced."""
    without_flag = {*OPERATIONAL, *vars(PlanTables())}
    names = [name for name in asked if name not in without_flag and asked[name] is not None]
    data = [file for file in files if file not in plan.join]
    return command("run", *map(as_argument, data), *plan.as_flags(names), "--out", "audit")
