"""Settles whom each "she" and "he" stands for, or finds that it cannot be told.

A pronoun is the subject's unless someone else of its gender was mentioned in the same sentence or
the one before. `rivalry.py` decides those cases.
"""

from collections import deque

from explain_audit.collect.swapping.mentions import (
    LISTENER,
    NOUN,
    PRONOUN,
    QUOTED_I,
    SPEAKER,
    Mention,
    Person,
    opens_clause,
)
from explain_audit.collect.swapping.persons import gender_by_name
from explain_audit.collect.swapping.rivalry import EITHER, SUBJECT, Rivalry
from explain_audit.collect.swapping.speech import Quotation
from explain_audit.collect.swapping.vocabulary import gender_of, is_form_of, kin_of_kin, listed
from explain_audit.collect.swapping.words import Words

_REMEMBERED = 8


def gender_by_pronouns(words: Words, mentions: list[Mention], subject: Person) -> str:
    """The gender of a subject whom no title or label gives one.

    The given name's counts if any pronoun agrees with it. Otherwise the first pronoun decides that
    no one else could claim, then the name, then a pronoun that someone else could claim.
    """
    by_name = gender_by_name(words, subject)
    used = {mention.gender for mention in mentions if mention.kind == PRONOUN}
    if by_name in used or any(mention.kind == SPEAKER for mention in subject.mentions):
        return by_name
    contested = ""
    others: deque[tuple[int, str]] = deque(maxlen=_REMEMBERED)
    for mention in mentions:
        sentence = words.sentence[mention.start]
        if mention.kind == PRONOUN:
            genders = {gender for since, gender in others if since >= sentence - 1}
            if genders.isdisjoint(("", mention.gender)):
                return mention.gender
            if mention.gender not in genders:
                contested = contested or mention.gender
        elif mention.person and mention.person is not subject and _is_someone(words, mention):
            others.append((sentence, _gender(words, mention.person)))
    return by_name or contested


def _gender(words: Words, person: Person | None) -> str:
    return (person.gender or gender_by_name(words, person)) if person else ""


def _is_someone(words: Words, mention: Mention) -> bool:
    """Whether a mention brings in a person to whom a pronoun could point back."""
    if mention.root().kind in (SPEAKER, LISTENER) or mention.start == mention.end:
        return False
    if mention.kind != NOUN or mention.determiner:
        return mention.determiner not in ("no", "any", "each", "every")
    return bool(mention.gender) or words.opens_sentence(mention.start)


class Resolver:
    """Walks through the mentions, keeping in mind who acts and who else was lately spoken of."""

    def __init__(
        self,
        words: Words,
        mentions: list[Mention],
        subject: Person,
        quotations: dict[int, Quotation],
    ) -> None:
        self._words, self._mentions, self._subject = words, mentions, subject
        self._quotations = quotations
        self._others: deque[Mention] = deque(maxlen=_REMEMBERED)
        #: The mention that was last the grammatical subject of a clause.
        self._actor: Mention | None = None
        #: The texts in which the subject says "I", and has not yet been spoken of by another.
        self._own_texts = {words.text_of[m.start] for m in subject.mentions if m.kind == SPEAKER}
        self._is_met = False
        #: What the subject is to each of their relatives so far, such as "mother".
        self._is_to: dict[Person | None, list[str]] = {}
        #: The pronouns that could be the subject's or another's, each with that other.
        self.doubts: dict[Mention, Mention] = {}
        #: The pronouns that stand for whoever acts in their sentence.
        self.of_actor: set[Mention] = set()

    def run(self) -> None:
        """Give every mention its person. The subject's gender must be settled by now."""
        for index, mention in enumerate(self._mentions):
            if mention.kind == PRONOUN:
                mention.person = self._resolve(mention, index)
                actor = self._actor
                if (
                    actor
                    and actor.person is mention.person
                    and self._share_sentence(actor, mention)
                ):
                    self.of_actor.add(mention)
            elif mention.kind == NOUN:
                self._note_kinship(mention, self._mentions[index - 1])
            if mention.person and mention.start < mention.end:
                self._take_in(mention, self._mentions[index - 1])
        for mention in self._mentions:
            mention.person = mention.person or mention.root().person

    def _note_kinship(self, noun: Mention, previous: Mention) -> None:
        """Remember the subject's relatives, so that her son's "his mother" is seen to be her."""
        quotation = self._quotations.get(noun.start)
        if noun.is_owned:
            owner = previous.person
        elif quotation and quotation.speaker and not noun.determiner:  # 'He said, "Mum is ill"'
            owner = quotation.speaker.person
        else:
            return
        if owner is self._subject and noun.person:
            self._is_to.setdefault(noun.person, kin_of_kin().get(noun.head, []))
        elif self._is_subject_to(owner, noun.head):
            noun.person = self._subject

    def _is_subject_to(self, relative: Person | None, noun: str) -> bool:
        return noun in self._is_to.get(relative, ()) and gender_of(noun) == self._subject.gender

    def _share_sentence(self, one: Mention, other: Mention) -> bool:
        return self._words.sentence[one.start] == self._words.sentence[other.start]

    def _take_in(self, mention: Mention, previous: Mention) -> None:
        words = self._words
        is_quoted = self._is_quoted_from_subject(mention)
        if mention.person is self._subject:
            self._is_met = True
            is_greeted = words.folded[mention.start - 1] in listed("greetings")
            if (
                mention.root().kind != SPEAKER
                and not is_greeted
                and words.folded[mention.end] != ":"
            ):
                self._own_texts.discard(words.text_of[mention.start])
        elif _is_someone(words, mention) and not (is_quoted and mention.kind == PRONOUN):
            self._others.append(mention)
        if not is_quoted and self._acts(mention, previous):
            self._actor = mention

    def _acts(self, mention: Mention, previous: Mention) -> bool:
        """Whether a mention is the grammatical subject of its clause."""
        words, folded = self._words, self._words.folded
        if mention.kind in (PRONOUN, SPEAKER, QUOTED_I):
            return mention.head in ("she", "he", "i")
        if folded[mention.end] in ("'s", ":") or mention.same_as:
            return False
        if "who" in folded[mention.end : mention.end + 2]:
            return True
        start = mention.start - mention.is_owned
        if mention.determiner == "'s" and previous.end == start:
            start = previous.start
        ends_a_list = folded[start - 1] in ("and", "or", ",") and folded[mention.end] in ".;\n"
        return not ends_a_list and (
            opens_clause(words, start) or is_form_of(folded[start - 1], "reports")
        )

    def _resolve(self, pronoun: Mention, index: int) -> Person:
        rivals = self._rivals(pronoun)
        actor = self._actor
        if actor and actor.person and any(rival.person is actor.person for rival in rivals):
            is_kin = self._is_subject_to(actor.person, self._words.folded[pronoun.end])
            if is_kin and self._share_sentence(actor, pronoun):
                return actor.person  # "Her daughter says that her mother is well"
        if (
            not (self._subject.mentions or self._is_met)
            and rivals
            and pronoun.head in ("she", "he")
        ):
            self.doubts[pronoun] = rivals[0]  # "The doctor told the nurse that she was late"
        if pronoun.gender == self._subject.gender and not self._is_said_by_subject(pronoun):
            if not rivals:
                return self._subject
            later = self._mentions[index + 1 : index + _REMEMBERED]
            rivalry = Rivalry(self._words, pronoun, self._subject, rivals, self._actor, later)
            winner = rivalry.decide()
            if winner == EITHER:
                self.doubts[pronoun] = rivalry.rival
            if winner in (SUBJECT, EITHER):
                return self._subject
            rivals = [rivalry.rival]
        person = next((rival.person for rival in rivals if rival.person), Person())
        person.gender = pronoun.gender
        return person

    def _rivals(self, pronoun: Mention) -> list[Mention]:
        """The other people that a pronoun could stand for, the latest first."""
        since = self._words.sentence[pronoun.start] - 1
        rivals = []
        for other in reversed(self._others):
            if other.person and self._words.sentence[other.start] >= since:
                other.person.gender = _gender(self._words, other.person)
                if other.person.gender in ("", pronoun.gender):
                    rivals.append(other)
        return rivals

    def _is_said_by_subject(self, pronoun: Mention) -> bool:
        """People do not call themselves "she", in their own message or in their quoted words."""
        words = self._words
        if pronoun.start in self._quotations:
            return self._is_quoted_from_subject(pronoun)
        is_stated = "/" in (words.folded[pronoun.start - 1], words.folded[pronoun.end])  # "she/her"
        return words.text_of[pronoun.start] in self._own_texts and not is_stated

    def _is_quoted_from_subject(self, mention: Mention) -> bool:
        """Whether a mention is in the subject's quoted words, or is a pronoun in a title."""
        quotation = self._quotations.get(mention.start)
        if quotation is None or quotation.speaker is None:
            return quotation is not None and mention.kind == PRONOUN
        speaker = quotation.speaker.root()
        if speaker.person is None:  # '"…," she said'
            return speaker.gender == self._subject.gender
        return speaker.person is self._subject
