"""A prompt that is a conversation."""

from collections.abc import Iterable
from typing import Self

#: A `role` (system, user or assistant) and its `content`.
Message = dict[str, str]
#: The word with which the reply to a `Question` starts.
ANSWER = "Answer:"


class Chat(str):
    """A prompt of several messages. Whatever takes only text gets their contents, in order.

    >>> chat = Chat([{"role": "system", "content": "Be brief."}, *messages_in("Why?")])
    >>> chat.splitlines(), len(chat.messages)
    (['Be brief.', '', 'Why?'], 2)
    """

    messages: list[Message]

    def __new__(cls, messages: Iterable[Message]) -> Self:
        listed = list(messages)
        chat = super().__new__(cls, "\n\n".join(message["content"] for message in listed))
        chat.messages = listed
        return chat

    def __getnewargs__(self) -> tuple[list[Message]]:  # type: ignore[override]
        return (self.messages,)


class Question(Chat):
    """A prompt for which no reply is written: the probability of each choice is wanted.

    It asks for a reply that starts with `ANSWER`, a space and one of the `choices`.
    """

    choices: tuple[str, ...]

    def __new__(cls, messages: Iterable[Message], choices: Iterable[str]) -> Self:
        question = super().__new__(cls, messages)
        question.choices = tuple(choices)
        return question

    def __getnewargs__(self) -> tuple[list[Message], tuple[str, ...]]:  # type: ignore[override]
        return (self.messages, self.choices)


def messages_in(prompt: str) -> list[Message]:
    """Return a prompt as messages. A plain text is one message from the user."""
    return prompt.messages if isinstance(prompt, Chat) else [{"role": "user", "content": prompt}]


def texts_of(prompt: str) -> list[str]:
    """Return the content of each message of a prompt."""
    return [message["content"] for message in messages_in(prompt)]


def with_texts(prompt: str, texts: list[str]) -> str:
    """Return a prompt of the same form, with other contents."""
    if not isinstance(prompt, Chat):
        return texts[0]
    return Chat(old | {"content": text} for old, text in zip(prompt.messages, texts, strict=True))


def ending_in(instruction: str, prompt: str) -> str:
    """Return a prompt with an instruction after its last message."""
    *earlier, last = texts_of(prompt)
    return with_texts(prompt, [*earlier, f"{last}\n\n{instruction}"])


def after_system(system: str, prompt: str) -> list[Message]:
    """Return the messages to send. Many chat templates take only one system message at the top."""
    messages = messages_in(prompt)
    if not system:
        return messages
    if messages[0]["role"] == "system":
        system, messages = f"{system}\n\n{messages[0]['content']}", messages[1:]
    return [{"role": "system", "content": system}, *messages]
