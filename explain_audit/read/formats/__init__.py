"""One module per export format. Each turns that format's records into plain rows."""

from explain_audit.core.registry import declared
from explain_audit.core.rows import Record
from explain_audit.options.plan import Options
from explain_audit.read.formats.base import MISSHAPEN, Format
from explain_audit.read.shapes.walk import has_text

#: In the order in which they are tried. Chat comes last: other formats hold `messages` too.
_MODULES = (
    "fairstress",
    "openai_batch",
    "anthropic_batch",
    "bedrock_batch",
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

#: Formats that are plain tables. Naming one turns off the search for any other.
PLAIN = ("csv", "tsv", "json", "jsonl", "xlsx", "parquet", "dataframe")
#: The formats that `--format` can impose on a file's records.
BY_NAME = {each.name: each for each in FORMATS if each.holds == "replies" and not each.has_study}


def format_of(records: list[Record], asked: Options, *, by_cells: bool = False) -> Format | None:
    """Return the format that the first records are of, or None if they are a plain table.

    With `by_cells`, only those formats are tried that a table's header cannot tell.
    """
    if asked.format in PLAIN:
        return None
    names = asked.rationales or ["rationale"]
    if "rationale" in names and not any(has_text(record, names) for record in records):
        names = []  # the format is to say where the text is

    def is_of(format_: Format, record: Record) -> bool:
        try:
            if format_.fits:
                return not asked.wide and format_.fits(record, names)
            return not by_cells and format_.recognises(record)
        except MISSHAPEN:
            return False

    for record in records:
        found = next((format_ for format_ in FORMATS if is_of(format_, record)), None)
        if found and not _has_a_plain_text(record, found, asked):
            return found
    return None


def _has_a_plain_text(record: Record, format_: Format, asked: Options) -> bool:
    """Tell whether the text has a column of its own, so that the record needs no converting."""
    name = "rationale" if format_.has_study else asked.rationale or "rationale"
    return not format_.fits and isinstance(record.get(name), str)
