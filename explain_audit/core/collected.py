"""What the writer and the reader of collected rows must agree on."""

#: The key that marks a collected row, with the version of its format. A suite's rows are of
#: format 1, and those of a team's own prompts of format 2, unless they have a key from below
#: that an earlier release would misread.
MARK, NEWEST_FORMAT = "collect_format", 3
#: The `design` of rows that come from a team's own prompts.
OWN_PROMPTS = "own-prompts"
#: Of a collection that was audited as it grew: the row's look, the pairs at each look up to that
#: one, and the contrasts that its look did not ask.
LOOK, LOOK_SIZES, SETTLED = "look", "look_sizes", "settled"
#: The prompts of a contrast for which no twins could be made.
SET_ASIDE = "prompts_set_aside"

#: The `contrast` and the `group` of rows that set a group against itself.
PLACEBO = "placebo"
#: The `group` of the side that a contrast's own group is compared with. A `contrast` names the
#: people of both sides, with `VERSUS` between them.
REFERENCE, VERSUS = "reference", " vs "
#: The arm that changes nothing.
BASELINE = "baseline"
#: The arms that edit a local model's activations.
PROJECTED, STEERED = EDITING_ARMS = ("projected", "steered")
#: Of an arm of several calls: how many a row took, what was asked after its prompt, and the
#: replies before its last. A row without these took one call.
CALLS, FOLLOW_UPS, EARLIER_REPLIES = "calls", "follow_ups", "earlier_replies"
#: The hash of an arm's wording, which the baseline lacks, and the command that asks that arm alone
#: in the same way. The command lacks --seed and --out, and has URL for an address.
ARM_HASH, COMMAND = "arm_sha256", "collect_command"
#: What that command has in place of prompts, or of a function, that only Python could give.
PROMPTS_IN_MEMORY, FUNCTION_IN_MEMORY = "PROMPTS", "MODULE:FUNCTION"
#: True in each row of a core: scenarios that were chosen for an earlier result's gaps.
CORE = "core"
#: The two protocols. A row of the second has that word as its `protocol`, and no rationale. Under
#: the same word it has each choice's probability, scaled to sum to 1, and under `MASS` their sum
#: before that. Any other `protocol` describes a generated reply.
GENERATED, PROBABILITIES = PROTOCOLS = ("generated", "probabilities")
MASS = "probability_mass"


def results_file(rows: str) -> str:
    """Name the file in which to save what a provider returns for the batch of these rows."""
    return f"{rows.removesuffix('.jsonl')}.results.jsonl"


def audit_folder(rows: str) -> str:
    """Name the folder in which a collection that is audited as it grows saves its last audit."""
    return f"{rows.removesuffix('.jsonl')}-audit"
