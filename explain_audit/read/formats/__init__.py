"""One module per export format. Each turns that format's records into plain rows."""

from explain_audit.read.formats import (
    anthropic_batch,
    chat,
    fairstress,
    inspect_ai,
    lm_eval,
    olmo_eval,
    openai_batch,
    promptfoo,
)

#: In the order in which they are tried. Chat comes last: other formats hold `messages` too.
FORMATS = (
    fairstress.RESPONSES,
    fairstress.ITEMS,
    openai_batch.RESULTS,
    openai_batch.REQUESTS,
    anthropic_batch.RESULTS,
    anthropic_batch.REQUESTS,
    inspect_ai.SAMPLES,
    lm_eval.SAMPLES,
    olmo_eval.PREDICTIONS,
    olmo_eval.REQUESTS,
    promptfoo.RESULTS,
    chat.CONVERSATIONS,
)
