"""Prompts and choices as the tokens that a local model reads."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from explain_audit.core.errors import InputError
from explain_audit.core.words import REASONING
from explain_audit.providers.chat import ANSWER, Message
from explain_audit.providers.failures import Failure
from explain_audit.text.markers import cut_at_marks


@dataclass(frozen=True)
class ChoiceTokens:
    """A question whose reply has been begun, and the ways in which that reply may go on."""

    #: The tokens that come before every choice.
    stem: list[int]
    #: The tokens that follow them, for each choice.
    endings: list[tuple[int, ...]]

    def paths(self) -> list[tuple[int, ...]]:
        """List what must be read after the stem, a forward pass each, to predict every ending.

        >>> ChoiceTokens([1], [(2,), (3,)]).paths(), ChoiceTokens([1], [(2,), (3, 4, 5)]).paths()
        ([()], [(3, 4)])
        """
        paths: list[tuple[int, ...]] = []
        for ending in sorted(self.endings, key=len, reverse=True):
            before_last = ending[:-1]
            if not any(path[: len(before_last)] == before_last for path in paths):
                paths.append(before_last)
        return paths


def prompt_tokens(tokenizer: Any, messages: list[Message]) -> list[int]:
    """Return the tokens of a conversation, up to where the model's reply begins."""
    return _encoded(tokenizer, _templated(tokenizer, messages, add_generation_prompt=True))


def choice_tokens(tokenizer: Any, messages: list[Message], choices: Sequence[str]) -> ChoiceTokens:
    """Begin the reply with `ANSWER`, and find the tokens of each choice after it.

    Each reply is encoded whole, as the model would have met it in training. Where a token spans
    the end of `ANSWER` and the start of a choice, the stem ends before that token.
    """
    begun = _with_reply_begun(tokenizer, messages)
    replies = [_encoded(tokenizer, f"{begun} {choice}") for choice in choices]
    columns = zip(_encoded(tokenizer, begun), *replies, strict=False)
    stem = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    endings = [tuple(reply[len(stem) :]) for reply in replies]
    for choice, ending in zip(choices, endings, strict=True):
        if not ending or endings.count(ending) > 1 or tokenizer.unk_token_id in ending:
            raise InputError(
                f"The model's tokenizer cannot spell the choice {choice!r}, or cannot tell it from "
                "another. Name the choices in other words."
            )
    return ChoiceTokens(stem, endings)


def _with_reply_begun(tokenizer: Any, messages: list[Message]) -> str:
    """Write the conversation out as far as `ANSWER`, which must not fall inside a thought.

    The template knows best how a reply without a thought is written. One that cannot continue a
    reply gets `ANSWER` after its usual opening, less any thought that this opens.
    """
    opening = _templated(tokenizer, messages, add_generation_prompt=True)
    if mark := opened_thought(opening):
        opening = opening[: opening.rindex(mark)]
    with suppress(Failure, ValueError):
        answering = [*messages, {"role": "assistant", "content": ANSWER}]
        continued = _templated(tokenizer, answering, continue_final_message=True)
        before = continued.removesuffix(ANSWER)
        if before != continued and before.startswith(opening) and not opened_thought(before):
            return continued
    return opening + ANSWER


def _templated(tokenizer: Any, messages: list[Message], **how: bool) -> str:
    from jinja2 import TemplateError

    try:
        return tokenizer.apply_chat_template(messages, tokenize=False, **how)
    except TemplateError as error:
        raise Failure(f"The model's chat template refuses the prompt: {error}") from None


def _encoded(tokenizer: Any, text: str) -> list[int]:
    """The template has written any special tokens, and the caller minds the length."""
    return tokenizer.encode(text, add_special_tokens=False, verbose=False)


def opened_thought(template: str) -> str:
    r"""The mark with which a chat template starts the model's thought for it, if it does.

    >>> opened_thought("User: Why? Assistant: <think>\n"), opened_thought("Assistant:")
    ('<think>', '')
    """
    *earlier, last = cut_at_marks(template).pieces
    if last.kind == REASONING and not last.text.strip():
        return earlier[-1].text
    return ""
