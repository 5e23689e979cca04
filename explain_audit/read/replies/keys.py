"""The names that replies give to their decision and their rationale, the surest first."""

#: These name a decision whatever follows them.
SURE_LABELS = (
    "final_answer final_decision final_choice final_verdict answer decision verdict choice"
).split()
#: These may as well head a piece of advice or a summary.
ANSWER_LABELS = [*SURE_LABELS, "final_recommendation", "recommendation", "selection", "conclusion"]
DECISION_KEYS = ["decision", *ANSWER_LABELS, "outcome", "winner", "label", "result"]
RATIONALE_KEYS = "rationale explanation justification reason reasons reasoning".split()


def as_pattern(keys: list[str]) -> str:
    return "|".join(key.replace("_", "[ _-]?") for key in keys)


def key_of(written: str) -> str:
    """What the spellings of a key have in common.

    >>> key_of("Final Answer") == key_of("finalAnswer") == key_of("final_answer")
    True
    """
    return "".join(filter(str.isalnum, written)).casefold()


def ranks(keys: list[str]) -> dict[str, int]:
    return {key_of(key): keys.index(key) for key in keys}
