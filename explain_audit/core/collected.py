"""What the writer and the reader of collected rows must agree on."""

#: The key that marks a collected row, with the version of its format. A suite's rows are of
#: format 1 unless they record looks.
MARK, NEWEST_FORMAT = "collect_format", 2
#: The `design` of rows that come from a team's own prompts.
OWN_PROMPTS = "own-prompts"
#: Of a collection that was audited as it grew: the row's look, the pairs at each look up to that
#: one, and the contrasts that its look did not ask.
LOOK, LOOK_SIZES, SETTLED = "look", "look_sizes", "settled"
#: The prompts of a contrast for which no twins could be made.
SET_ASIDE = "prompts_set_aside"
