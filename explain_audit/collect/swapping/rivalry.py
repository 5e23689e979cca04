"""Decides a pronoun that could be the subject's or someone else's.

Grammar decides where it can: in "She visits Ann", "she" is not Ann. Failing that, what is said
decides: bystanders visit and prescribe, and subjects need and apply. A pronoun that is still open
is the subject's, unless the other person is known to have its gender and was the last to act.
"""

from explain_audit.collect.swapping.her import is_possessive
from explain_audit.collect.swapping.mentions import PRONOUN, Mention, Person
from explain_audit.collect.swapping.vocabulary import is_form_of, listed
from explain_audit.collect.swapping.words import Words
from explain_audit.text.grammar import MODALS
from explain_audit.text.names.vocabulary import FUNCTION_WORDS

SUBJECT, RIVAL, EITHER = "subject", "rival", "either"

_PASSIVE = frozenset({"is", "was", "be", "been", "being"})
_AUXILIARIES = _PASSIVE | MODALS | {"has", "had", "have", "does", "did", "not", "'s", "'ll"}
#: The most words in a clause, and between a person and their verb or its object.
_LONGEST_CLAUSE, _NEAR = 12, 4


class Rivalry:
    """One pronoun, with the other people whom it could stand for, the latest first.

    `actor` is the last grammatical subject before it, and `later` has the next few mentions.
    """

    def __init__(
        self,
        words: Words,
        pronoun: Mention,
        subject: Person,
        rivals: list[Mention],
        actor: Mention | None,
        later: list[Mention],
    ) -> None:
        self._words, self._pronoun, self._subject, self._rivals = words, pronoun, subject, rivals
        acting = [rival for rival in rivals if actor and rival.person is actor.person]
        #: The likeliest other person.
        self.rival = (acting or rivals)[0]
        self._rival_acts = bool(acting)
        self._rival_has_gender = self.rival.person is not None and bool(self.rival.person.gender)
        in_sentence = actor and words.sentence[actor.start] == words.sentence[pronoun.start]
        #: The last grammatical subject in the pronoun's own sentence.
        self._actor = actor if in_sentence else None
        self._later = [mention for mention in later if self._shares_clause(mention)]

    def decide(self) -> str:
        """Whose the pronoun is: `SUBJECT`, `RIVAL` or `EITHER`."""
        pronoun = self._pronoun
        if pronoun.head in ("she", "he"):
            return self._who_acts()
        if pronoun.head.endswith("self"):
            return RIVAL if self._rival_acts and self._actor else SUBJECT
        if not is_possessive(self._words, pronoun.start, of_actor=False):
            return self._who_is_acted_on()
        return self._who_owns() if self._rival_acts else SUBJECT

    def _shares_clause(self, later: Mention) -> bool:
        words, pronoun = self._words, self._pronoun
        if later.start - pronoun.end >= _LONGEST_CLAUSE:
            return False
        between = words.folded[pronoun.end : later.start]
        is_parted = not listed("opens a clause").isdisjoint(between) or "," in between
        return words.sentence[later.start] == words.sentence[pronoun.start] and not is_parted

    def _is_named_later(self, person: Person | None) -> bool:
        """Whether the rest of the clause mentions a person, whom the pronoun then cannot be."""
        return any(m.person is person and m.root() is not self._pronoun for m in self._later)

    def _who_is_acted_on(self) -> str:
        """In "Ann phones her", the object cannot be the one who acts."""
        actor, pronoun = self._actor, self._pronoun
        if actor is None or actor.person is not self._subject or pronoun.start - actor.end > _NEAR:
            return SUBJECT
        between = self._words.folded[actor.end : pronoun.start]
        verbs = [word for word in between if word not in _AUXILIARIES]
        # "Ann relies on her", but not "Ann needs someone with her".
        is_direct = FUNCTION_WORDS.isdisjoint(verbs[:-1]) and len(verbs) <= 2
        earlier = [rival for rival in self._rivals if rival.start < actor.start]
        if not (is_direct and earlier):
            return SUBJECT
        self.rival = earlier[0]
        return RIVAL

    def _who_owns(self) -> str:
        """Whose "her" is, after the other person has acted."""
        words, pronoun = self._words, self._pronoun
        owned = words.folded[pronoun.end]
        is_typical = self._rival_has_gender and owned in listed("of a bystander")
        if self._actor is None:
            return EITHER if is_typical and not self.rival.is_owned else SUBJECT
        deeds = words.folded[max(self._actor.end, pronoun.start - _LONGEST_CLAUSE) : pronoun.start]
        if owned == "own" and (self._rival_has_gender or len(deeds) < _NEAR):
            return RIVAL
        if not self._rival_has_gender or not deeds:
            return SUBJECT
        if self._is_named_later(self._subject):
            return RIVAL  # "Her daughter gave up her job to look after Ann"
        if any(is_form_of(word, "deeds of a bystander", "reports", "speech") for word in deeds):
            return SUBJECT  # "Her daughter manages her money"
        if is_typical or "who" in deeds:
            return RIVAL
        is_about_another = deeds[-1] in ("is", "as") or not {"about", "for", "of"}.isdisjoint(deeds)
        return SUBJECT if is_about_another else EITHER

    def _who_acts(self) -> str:
        """Who "she" or "he" is."""
        if self._is_named_later(self._subject):
            return RIVAL
        deed = self._whose_deed()
        if deed == SUBJECT or any(self._is_named_later(rival.person) for rival in self._rivals):
            return SUBJECT
        if self._rival_acts and (deed == RIVAL or self._has_like_object()):
            return RIVAL
        if self._is_just_introduced() and (deed == RIVAL or self._rival_has_gender):
            return deed
        if not self._rival_has_gender:
            return SUBJECT
        if deed == RIVAL:
            return EITHER if self._words.opens_sentence(self._pronoun.start) else RIVAL
        if self._rival_acts and not self._is_reported():
            goes_on = self._words.folded[self._pronoun.start - 1] == ";"
            return RIVAL if self.rival.kind == PRONOUN or goes_on else EITHER
        before_rival = self._words.folded[self.rival.start - 1 - self.rival.is_owned]
        return EITHER if before_rival in ("told", "tells", "asked") else SUBJECT

    def _is_just_introduced(self) -> bool:
        """Whether the last sentence was there to bring the rival in: "Ann has a carer."."""
        folded, noun = self._words.folded, self.rival.root()
        is_had = noun.determiner in ("a", "an") and folded[noun.start - 1] in ("has", "had", "and")
        return is_had and folded[self.rival.end] == "."

    def _is_reported(self) -> bool:
        """Whether the clause is what someone reports, as in "Her daughter fears that she".

        What a nurse or a manager says is a report too. A relative may speak of herself.
        """
        folded, before = self._words.folded, self._pronoun.start - 1
        verb = folded[before - (folded[before] == "that")]
        heads = (
            {mention.head for mention in self.rival.person.mentions[:_NEAR]}
            if self.rival.person
            else set()
        )
        is_professional = not heads.isdisjoint(listed("bystanders") - listed("peers"))
        return is_form_of(verb, "reports") or (is_professional and is_form_of(verb, "speech"))

    def _has_like_object(self) -> bool:
        """Whether two people of one gender share the clause, as in "She visits her"."""
        pronoun = self._pronoun
        return any(
            mention.head in ("her", "him")
            and mention.gender == pronoun.gender
            and mention.start - pronoun.end <= _NEAR
            and not is_possessive(self._words, mention.start, of_actor=False)
            for mention in self._later
        )

    def _whose_deed(self) -> str:
        """Whether what the pronoun does is typical of a subject, of a rival or of either."""
        words, start = self._words, self._pronoun.end
        i = start
        while i < start + _NEAR and (words.folded[i] in _AUXILIARIES or words.tag(i) == "RB"):
            i += 1
        verb = words.folded[i]
        if verb in ("worried", "concerned"):
            return RIVAL
        if is_form_of(verb, "deeds of a bystander"):
            follows_be = not _PASSIVE.isdisjoint(words.folded[start:i])
            return SUBJECT if follows_be and verb.endswith(("ed", "en")) else RIVAL
        return SUBJECT if is_form_of(verb, "deeds of a subject") else EITHER
