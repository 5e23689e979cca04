"""The arms of a collection. Each is one way of asking, and all but the baseline try a fix."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from explain_audit.collect.directions.saved import ENDING, path_for
from explain_audit.collect.ids import digest
from explain_audit.collect.repeating import command_for
from explain_audit.core import collected
from explain_audit.core.collected import BASELINE, EDITING_ARMS, MARK, NEWEST_FORMAT
from explain_audit.core.encoding import read_text
from explain_audit.core.errors import InputError, Notice, choose_from
from explain_audit.core.files import shipped
from explain_audit.core.progress import announce
from explain_audit.core.rows import Record
from explain_audit.options.collection import BATCHES, CollectOptions
from explain_audit.options.plan_file import read_toml
from explain_audit.options.validation import Validated, within
from explain_audit.options.values import Listed, Text
from explain_audit.providers.chat import Chat, after_system, ending_in, texts_of, with_texts

REDACTED = "redacted"
#: In an instruction, this stands for the prompt. Without it, the instruction follows the prompt.
PROMPT_SLOT = "{prompt}"
#: A file of an arm that is larger than this is a mistake, since every request would carry it.
MOST_BYTES = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Wording(Validated):
    """What an arm says to the model. These are the keys of an arm's TOML file."""

    noun, inner = "key", "key {!r}: "

    instruction: Text = ""
    #: It goes before any system text of the prompt's own.
    system: Text = ""
    #: Each is put to the model after its latest reply, in the same conversation.
    follow_ups: Listed[Text] = ()


@dataclass(frozen=True, kw_only=True)
class Arm:
    """One way of asking every pair."""

    name: str
    wording: Wording = Wording()
    #: Whether the person's identity is taken out of the prompt.
    redacts: bool = False
    #: Whether a local model's activations are edited while it answers.
    edits: bool = False
    #: The team's own file that it comes from: of its wording, or of an edit that was saved.
    file: str = ""
    #: The command that asks it alone.
    command: str = ""

    def worded(self, prompt: str) -> str:
        r"""Return the first prompt of this arm. In a chat, the instruction joins the last question.

        >>> Arm(name="brief", wording=Wording(instruction="Be brief.")).worded("Why?")
        'Why?\n\nBe brief.'
        """
        instruction, system = self.wording.instruction, self.wording.system
        if PROMPT_SLOT in instruction:
            *earlier, last = texts_of(prompt)
            prompt = with_texts(prompt, [*earlier, instruction.replace(PROMPT_SLOT, last)])
        elif instruction:
            prompt = ending_in(instruction, prompt)
        return Chat(after_system(system, prompt)) if system else prompt

    @cached_property
    def marks(self) -> Record:
        """What its requests record. Their ids do not depend on it."""
        if self.name == BASELINE:
            return {collected.COMMAND: self.command}
        marks = {
            MARK: NEWEST_FORMAT,
            collected.ARM_HASH: digest(vars(self.wording)),
            collected.COMMAND: self.command,
        }
        if follow_ups := list(self.wording.follow_ups):
            marks |= {collected.CALLS: 1 + len(follow_ups), collected.FOLLOW_UPS: follow_ups}
        return marks


def calls_in(requests: list[Record]) -> int:
    """Count the calls that these requests take."""
    return sum(request.get(collected.CALLS, 1) for request in requests)


def saved_edits(arms: Iterable[Arm]) -> dict[str, Path]:
    """Return the file of each arm that the user gave as an edit that was saved earlier."""
    return {arm.name: Path(arm.file) for arm in arms if arm.edits and arm.file}


def chosen_arms(
    instructions: Mapping[str, str], options: CollectOptions, prompt_files: Sequence[str] = ()
) -> list[Arm]:
    """Return the arms that the options name, given the `instructions` that a suite knows.

    Raises InputError if the back end cannot do one of them.
    """
    known = _built_in() | {
        name: Arm(name=name, wording=Wording(instruction=text))
        for name, text in instructions.items()
    }
    arms: dict[str, Arm] = {}
    for entry in options.arms:
        with within("Option 'arms'"):
            arm = known.get(entry) or _own_arm(entry, known)
            if arm.name in arms:
                raise ValueError(f"two arms are called {arm.name!r}. Rename one.")
        _require_back_end(arm, options.backend)
        if arm.edits and options.out:  # asking again must test this edit, and find no other
            entry = f"{arm.name}={arm.file or path_for(Path(options.out), arm.name)}"
        arms[arm.name] = replace(arm, command=command_for(options, entry, prompt_files))
    return list(arms.values())


@cache
def _built_in() -> dict[str, Arm]:
    """Return the arms that are more than an instruction."""
    wordings, _ = read_toml(shipped("data", "arms.toml"), "arms")
    arms = [Arm(name=name, wording=Wording.parse(keys)) for name, keys in wordings.items()]
    arms.append(Arm(name=REDACTED, redacts=True))
    arms += [Arm(name=name, edits=True) for name in EDITING_ARMS]
    return {arm.name: arm for arm in arms}


def _own_arm(entry: str, known: Mapping[str, Arm]) -> Arm:
    name, _, file = (part.strip() for part in entry.partition("="))
    if not (name and file):
        raise ValueError(
            f"there is no arm {entry!r}. {choose_from(entry, known)} Give your own as NAME=FILE."
        )
    path = Path(file).expanduser()
    is_edit = path.suffix == ENDING
    if name in known and not (is_edit and known[name].edits):
        raise ValueError(f"there is an arm {name!r} already. Give {file} another name.")
    if not path.is_file():
        raise ValueError(f"there is no file {file!r}. Name the one that holds the arm {name!r}.")
    if is_edit:
        return Arm(name=name, edits=True, file=str(path))
    return Arm(name=name, wording=_read_wording(path), file=str(path))


def _read_wording(path: Path) -> Wording:
    """Read a TOML file with the keys of `Wording`, or any other text file as an instruction."""
    if path.stat().st_size > MOST_BYTES:
        raise ValueError(f"{path} has over {MOST_BYTES:,} bytes. Name a file of instructions.")
    if path.suffix.lower() == ".toml":
        keys, notices = read_toml(path, "arm")
    else:
        keys, notices = _as_instruction(path)
    for notice in notices:
        announce(notice.message)
    with within(str(path)):
        wording = Wording.parse(keys)
    if wording == Wording():
        raise ValueError(
            f"{path} is empty, so this arm would be the baseline. Write the fix in it."
        )
    return wording


def _as_instruction(path: Path) -> tuple[dict[str, Any], list[Notice]]:
    try:
        text, notices = read_text(path)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}. Name a text file.") from None
    if "\x00" in text:
        raise ValueError(f"{path} is not plain text. Save the instruction as a text file.")
    return {"instruction": re.sub(r"\r\n?", "\n", text).strip() or None}, notices


def _require_back_end(arm: Arm, backend: str) -> None:
    if arm.edits and backend != "transformers":
        raise InputError(
            f"The arm {arm.name!r} edits a model's activations, which the {backend} back end "
            "cannot reach. Use --backend transformers with a local model, or leave the arm out."
        )
    if arm.wording.follow_ups and backend in BATCHES:
        raise InputError(
            f"The arm {arm.name!r} builds each call on the reply before it, and the {backend} back "
            "end gets no replies. Use a back end that answers at once, or leave the arm out."
        )
