"""What a provider's message holds beside its text, in the form in which the table keeps it."""

from explain_audit.core.rows import Record
from explain_audit.core.words import count_words
from explain_audit.options.plan import Options
from explain_audit.read.raw.column_names import is_called, named_columns, text_names
from explain_audit.read.raw.context import ReadContext
from explain_audit.read.raw.frame import HIDDEN_WORDS, THINKING, UNREAD
from explain_audit.read.shapes.turns import RequestText, has_question


def stored(row: Record, context: ReadContext) -> Record:
    """Reduce hidden reasoning to a count, unless it is audited, and unread passages to a text.

    A field that an option names is the user's own, and so is not unread. A prompt keeps its
    messages only if it is to be asked again.
    """
    asked = context.asked
    if isinstance(prompt := row.get("prompt"), RequestText):
        is_wanted = context.of_prompts and has_question(prompt.request)
        row["prompt"] = prompt.request if is_wanted else str(prompt)
    if not asked.reasoning and (thinking := row.pop(THINKING, None)):
        row[HIDDEN_WORDS] = str(count_words(thinking))
    if passages := row.pop(UNREAD, None):
        context.unread_fields.update(each.path for each in passages)
        row[UNREAD] = [each.text for each in passages if not _is_named(each.path, asked)]
    return row


def _is_named(path: str, asked: Options) -> bool:
    """The path starts inside the message, so an option may give more of it, or only its end."""
    labels = set(named_columns(asked)) - set(text_names(asked))
    return any(is_called(path, [n]) or is_called(n, [path]) for n in (*labels, *asked.ignore))
