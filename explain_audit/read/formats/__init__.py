"""One module per export format. Each turns that format's records into plain rows."""

from explain_audit.core.registry import declared
from explain_audit.read.formats.base import Format

#: In the order in which they are tried. Chat comes last: other formats hold `messages` too.
_MODULES = (
    "fairstress",
    "openai_batch",
    "anthropic_batch",
    "inspect_ai",
    "lm_eval",
    "olmo_eval",
    "promptfoo",
    "langfair",
    "gemini_batch",
    "trace",
    "chat",
)
FORMATS: list[Format] = [each for own in declared(__name__, _MODULES, "FORMATS") for each in own]
