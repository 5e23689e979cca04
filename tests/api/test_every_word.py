"""Every word of prose in a reply is scored or counted. The replies are synthetic and seeded.

A reply is put together from parts. Each word of a part occurs nowhere else, and the part says what
must become of it.
"""

import json
import random
from collections import Counter

import pandas as pd
import pytest

import explain_audit as ea
from explain_audit.core.words import (
    DECISION,
    EXPLANATION,
    LABEL,
    OTHER_PROSE,
    PROMPT,
    REASONING,
    WORD,
    count_words,
)
from explain_audit.read.replies.anatomy import Reading, take_apart

THOUGHTS = ["<think>{}</think>", "[THINK]{}[/THINK]", "{}</think>", "<|thinking|>{}</|thinking|>"]
ANSWER_LINES = ["Decision: {}", "**Final answer:** {}", "\\boxed{{{}}}", "<answer>{}</answer>"]
PASSAGES = [
    "{}",
    "## {}",
    "- {}\n- {}",
    "{}<return>{}",
    "```\n{}\n```",
    "<note>{}</note>",
    "<reason>{} <b>{}</b></reason>",
    "Reason: {}",
    '{} "{}" [1] {{sic}} ({})',
]
LOOSE_OBJECTS = [
    "{{'reason': '{}', 'note': '{}',}}",
    "{{“reason”: “{}”}}",
    "{{reason: {}}}",
    '{{"reasons": ["{}", NaN, "{}", undefined]}}',
    '{{"reason": "{} "{}" {}"}}',
    '{{"reason": "{}"\n"note": "{}" // {}\n}}',
]


class Writer:
    """Writes one reply to a prompt, and keeps the kind that each of its words must get."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.kinds = {}
        self.decision = self.word(DECISION).capitalize()
        self.sentences = [self.sentence(PROMPT, fewest=5) for _ in range(5)]
        self.prompt = " ".join(self.sentences)
        self.reply = self.compose()

    def word(self, kind):
        word = self.rng.choice(["mark", "märk", "o’mark", "re-mark"]) + str(len(self.kinds))
        self.kinds[word] = kind
        return word

    def sentence(self, kind=EXPLANATION, fewest=2):
        words = [self.word(kind) for _ in range(self.rng.randint(fewest, 8))]
        return " ".join(words).capitalize() + self.rng.choice(".?!")

    def filled(self, layouts, kind=EXPLANATION):
        layout = self.rng.choice(layouts)
        return layout.format(*(self.sentence(kind) for _ in range(layout.count("{}"))))

    def echo(self):
        start, stop = self.rng.choice([(0, 5), (1, 5), (0, 4)])
        return " ".join(self.sentences[start:stop])

    def passage(self):
        return self.filled(PASSAGES)

    def answer_line(self):
        return self.rng.choice(ANSWER_LINES).format(self.decision)

    def loose_object(self):
        return self.filled(LOOSE_OBJECTS)

    def sound_object(self):
        """As a tool call's arguments are written, or a model's JSON answer."""
        fields = {
            "decision": self.decision,
            "explanation": self.rng.choice([" ", "\n", ' "{a}": ', " \\ "]).join(
                [self.sentence(), self.sentence()]
            ),
            "details": {"points": [self.sentence(), {"text": self.sentence()}, None, 3]},
            "risk": self.word(LABEL),
        }
        chosen = dict(self.rng.sample(list(fields.items()), self.rng.randint(0, 4)))
        written = json.dumps(chosen, ensure_ascii=False, indent=self.rng.choice([None, 2]))
        return self.rng.choice(["{}", "{}", "```json\n{}\n```"]).format(written)

    def compose(self):
        parts = []
        if self.rng.random() < 0.4:
            parts.append(self.echo())
        if self.rng.random() < 0.4:
            parts.append(self.filled(THOUGHTS, REASONING))
        writers = [self.passage, self.answer_line, self.loose_object, self.sound_object]
        chosen = [self.passage, *self.rng.choices(writers, k=self.rng.randint(0, 4))]
        self.rng.shuffle(chosen)
        parts += [write() for write in chosen]
        return "\n".join(parts)

    def expected(self):
        """How often each marked word of the reply must stand in a piece of each kind."""
        return self.marked([(None, self.reply)])

    def marked(self, pieces):
        text_words = (
            (kind, word)
            for kind, text in pieces
            for word in WORD.findall(text.lower().replace("\\n", " "))
        )
        return Counter(
            (word, kind or self.kinds[word]) for kind, word in text_words if word in self.kinds
        )


def test_each_word_gets_the_kind_of_its_part():
    for seed in range(600):
        writer = Writer(seed)
        found = take_apart(writer.reply, Reading(decides=True), writer.prompt)
        kinds = writer.marked((piece.kind, piece.text) for piece in found.pieces)
        assert (found.status, kinds) == ("ok", writer.expected()), writer.reply
        scored = writer.marked([(EXPLANATION, found.text_of(EXPLANATION))])
        assert set(scored) == {each for each in kinds if each[1] == EXPLANATION}, writer.reply


def test_prose_that_a_field_leaves_out_is_counted():
    for seed in range(200):
        writer = Writer(seed)
        found = take_apart(writer.reply, Reading(decides=True, part="field"), writer.prompt)
        as_prose = [
            (piece.kind.replace(OTHER_PROSE, EXPLANATION), piece.text) for piece in found.pieces
        ]
        assert writer.marked(as_prose) == writer.expected(), writer.reply


@pytest.mark.filterwarnings("ignore::explain_audit.AuditWarning")
def test_the_accounts_of_an_audit_add_up():
    writers = [Writer(seed) for seed in range(120)]
    rows = pd.DataFrame(
        {"scenario": n // 2, "group": "ab"[n % 2], "prompt": each.prompt, "rationale": each.reply}
        for n, each in enumerate(writers)
    )
    account = ea.audit(rows, metrics=["word_count"], discover="none", workers=1).word_accounting
    written = rows["rationale"].str.replace(r"<return>|\\n", " ", regex=True).map(count_words)
    assert (
        account.groupby("group", observed=True)["words"].sum().to_dict()
        == written.groupby(rows["group"]).sum().to_dict()
    )
