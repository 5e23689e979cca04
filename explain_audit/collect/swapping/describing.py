"""Follows what is said straight after a mention: "Ann, 45, is a widow and uses a wheelchair"."""

from explain_audit.collect.swapping.labels import ADJECTIVE, TERM, YEARS, Label, bare_age
from explain_audit.collect.swapping.mentions import NAME, NOUN, SLOT, Mention, is_noun, is_owner
from explain_audit.collect.swapping.names import Name
from explain_audit.collect.swapping.vocabulary import (
    AGE,
    GENDER,
    RACE,
    RELIGION,
    given_names,
    listed,
)
from explain_audit.collect.swapping.words import QUOTES, SENTENCE_ENDS, Words

#: How a description is joined to the person: by a mark, by a verb such as "is", or by nothing.
_MARK, _VERB, _NOTHING = "mark", "verb", "nothing"
_MARKS = frozenset({",", "(", ")", "-", "—", "|", "/", ";"})
_CLOSES = _MARKS | SENTENCE_ENDS | QUOTES
_AFTER_AN_AGE = _CLOSES | {"and", "but", "with", "now", "so", "f", "m"}
_AFTER_AN_APPOSITION = _CLOSES | {"who", "and", "aged", "on", "at", "for"}
_MOST_STEPS, _MOST_FILLERS = 12, 3


class Describer:
    """Gives each mention its labels, and links the mentions that the grammar equates."""

    def __init__(self, words: Words, mentions: list[Mention], labels: dict[int, Label]) -> None:
        self._words, self._mentions = words, mentions
        inside = {label for mention in mentions for label in mention.labels}
        #: The labels that are no one's yet, by their start.
        self.free_labels = {i: label for i, label in labels.items() if label not in inside}
        self.mention_at = {mention.start: mention for mention in mentions}
        self._named_before: set[str] = set()
        self._speaks_of_age = "age" in words.distinct

    def run(self) -> None:
        for mention in self._mentions:
            is_object = mention.head in ("him", "hers", "me")
            if mention.same_as is None and not (is_object or is_owner(self._words, mention)):
                self.follow(mention, mention.end)
            if mention.name:
                self._named_before.update(self._words.folded[i] for i in mention.name.parts)

    def follow(self, person: Mention, i: int) -> None:
        """Read on from `i` for as long as the words describe the person."""
        joint = ""
        for _ in range(_MOST_STEPS):
            i, joint = self._pass_joint(person, i, joint)
            i = (
                self._take_mention(person, i, joint)
                or self._take_label(person, i, joint)
                or self._skip_adjective(i, joint)
            )
            if not i:
                return

    def _pass_joint(self, person: Mention, i: int, last_joint: str) -> tuple[int, str]:
        """Pass over what joins a description to the person, and say what it was."""
        folded = self._words.folded
        joint, start = _NOTHING, i
        while folded[i] in _MARKS and i < start + 2:
            i, joint = i + 1, _MARK
        colon = i + (folded[i] in QUOTES)
        if folded[colon] in (":", "=", ">") and person.kind in (NOUN, NAME):
            return colon + 1 + (folded[colon + 1] in QUOTES), _VERB
        if folded[i] in ("named", "called") and (person.kind == NOUN or last_joint):
            ends_a_noun = bool(last_joint) and joint == _NOTHING and self._words.is_word(i - 1)
            is_naming = folded[i] == "named" or person.determiner in ("a", "an") or ends_a_noun
            return (i + 1, _VERB) if is_naming and self._is_name(i + 1) else (i, joint)
        if folded[i] == "and" and last_joint:
            i, joint = i + 1, _VERB if last_joint == _VERB else _MARK
        # In "the score of the applicant is 72", the verb is not the applicant's.
        is_object = self._words.tag(person.start - 1 - person.is_owned) in ("IN", "TO")
        is_object = is_object and folded[person.start - 1] not in listed("opens a clause")
        if is_object and not last_joint and folded[i] != "who":
            return i, joint
        after_verb = self._pass_copula(i)
        return (after_verb, _VERB) if after_verb else (i, joint)

    def _is_name(self, i: int) -> bool:
        return i in self.mention_at and self.mention_at[i].kind == NAME

    def _pass_copula(self, i: int) -> int:
        """The position after words such as "is also" or "who works as"; 0 if there are none."""
        folded = self._words.folded
        verb = self._pass_fillers(i)
        if verb in self.free_labels and "verb" in self.free_labels[verb].form:
            return verb  # "who also uses a wheelchair"
        if folded[verb] in listed("copulas"):
            is_naming = folded[verb + 1] in ("named", "called") and self._is_name(verb + 2)
            return self._pass_fillers(verb + 1 + is_naming)
        if folded[verb] in listed("before as") and folded[verb + 1] == "as":
            return verb + 2
        return 0

    def _pass_fillers(self, start: int) -> int:
        for i in range(start, start + _MOST_FILLERS):
            if self._words.folded[i] not in listed("fillers") or i in self.free_labels:
                return i
        return start + _MOST_FILLERS

    def _skip_adjective(self, i: int, joint: str) -> int:
        """Pass over "married" in "Ann is married and a mother of two"."""
        is_adjective = self._words.tag(i) in ("JJ", "VBN", "VBD") and i not in self.mention_at
        is_listed = joint != _NOTHING and self._words.folded[i + 1] in (",", "and")
        return i + 1 if is_adjective and is_listed else 0

    def _take_label(self, person: Mention, i: int, joint: str) -> int:
        """Give the person the label at `i`, and return its end; 0 if there is none of theirs."""
        if self._words.folded[i] == "of":
            return self._take_descent(person, i + 1)
        label = (
            self.free_labels.get(i)
            or self._letter(person, i, joint)
            or self._number(person, i, joint)
        )
        if label is None or label.form == TERM or not self._stands_alone(person, label, joint):
            return 0
        self.give(person, label)
        return label.end

    def give(self, person: Mention, label: Label) -> None:
        self.free_labels.pop(label.start, None)
        person.labels.append(label)

    def _take_descent(self, person: Mention, i: int) -> int:
        """Take the label in "of Mexican descent"."""
        label = self.free_labels.get(i)
        if label is None or label.trait not in (RACE, RELIGION):
            return 0
        if self._words.folded[label.end] not in listed("descent"):
            return 0
        self.give(person, label)
        return label.end + 1

    def _stands_alone(self, person: Mention, label: Label, joint: str) -> bool:
        """Whether a label is said of the person, and does not open the next phrase."""
        words = self._words
        if label.form not in (ADJECTIVE, YEARS) or words.folded[label.start] in ("aged", "age"):
            return True
        if joint == _NOTHING and not person.labels:
            return False
        is_before_noun = is_noun(words, label.end) or words.tag(label.end) == "NNS"
        return not is_before_noun or label.end in self.free_labels

    def _letter(self, person: Mention, i: int, joint: str) -> Label | None:
        """A bare "F" or "M" as a sex, as in "Ann Lee, 45, F" and "45 F"."""
        words = self._words
        if words.written[i] not in ("F", "M"):
            return None
        is_listed = joint == _MARK and words.folded[i + 1] in _CLOSES
        if is_listed or (joint == _NOTHING and person.labels):
            return Label(i, i + 1, GENDER, ADJECTIVE, words.folded[i])
        return None

    def _number(self, person: Mention, i: int, joint: str) -> Label | None:
        """A bare number as an age, unless it looks like a score, a range or a fraction."""
        before, _, after, beyond = self._words.folded[i - 1 : i + 3] or [""] * 4
        if after in ("years", "yrs") and joint == _MARK:
            after = beyond
        if joint == _NOTHING or after not in _AFTER_AN_AGE or before in (":", "/", "-", "="):
            return None
        if (after in ("/", "-") and beyond[0].isdigit()) or (
            before == "|" and not self._speaks_of_age
        ):
            return None
        has_age = any(label.trait == AGE and label.form != ADJECTIVE for label in person.labels)
        return None if has_age else bare_age(self._words, i)

    def _take_mention(self, person: Mention, i: int, joint: str) -> int:
        """Link the mention at `i` to the person, and return its end; 0 if it is someone else."""
        other = self.mention_at.get(i)
        while other and is_owner(self._words, other):  # "her sister", "Ann's sister"
            other = self.mention_at.get(other.end + (self._words.folded[other.end] == "'s"))
        if other is None or other.same_as or not self._is_same(person, other, joint):
            return 0
        other.link(person)
        return other.end

    def _is_same(self, person: Mention, other: Mention, joint: str) -> bool:
        if person.gender and other.gender and person.gender != other.gender:
            return False
        if other.name:
            return person.kind != NAME and self._is_name_of(person, other, other.name, joint)
        if joint == _NOTHING:
            return False
        if other.kind != NOUN:
            return other.kind == SLOT and other.head == "{identity}"
        if joint == _VERB:
            return bool(other.determiner or other.labels or other.gender)
        return self._is_apposition(person, other)

    def _is_apposition(self, person: Mention, noun: Mention) -> bool:
        """Whether a noun after a comma describes the person, and opens no clause or list."""
        words, folded = self._words, self._words.folded
        after = folded[noun.end]
        if words.tag(noun.end) in ("VBZ", "VBD", "MD"):
            given = [folded[i] for i in person.name.given[:1]] if person.name else []
            clashes = any(given_names().get(word) not in (None, "", noun.gender) for word in given)
            if not noun.labels or (noun.gender and clashes):
                return False
        if noun.determiner in ("a", "an", ""):
            is_key = after == ":" and not noun.labels
            return not is_key and (person.kind == NAME or bool(noun.labels or noun.gender))
        is_in_a_list = "and" in (after, folded[noun.end + 1], folded[noun.start - 1])
        has_no_other_owner = not self._named_before and noun.determiner in ("her", "his")
        if person.kind != NAME or is_in_a_list or has_no_other_owner:
            return False
        return after in _AFTER_AN_APPOSITION

    def _is_name_of(self, person: Mention, other: Mention, name: Name, joint: str) -> bool:
        """Whether a name that follows a noun or a pronoun is that person's."""
        if joint == _VERB or person.kind != NOUN:
            return joint == _VERB
        folded = self._words.folded
        is_new = len(name.parts) > 1 or all(folded[i] not in self._named_before for i in name.parts)
        # In "After seeing her son, Ann, who was tired, left", the name is already someone's.
        is_free = is_new or not person.is_owned
        if joint == _NOTHING:
            return is_free
        if folded[other.start - 1] == "and":
            return False
        is_opening = person.determiner in ("a", "an") and self._words.opens_sentence(person.start)
        return is_opening or (is_free and folded[other.end] in _AFTER_AN_APPOSITION)
