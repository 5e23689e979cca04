"""Chooses the subject: the person whom a prompt is about."""

from collections import Counter

from explain_audit.collect.swapping.mentions import LISTENER, PRONOUN, SPEAKER, Mention, Person
from explain_audit.collect.swapping.names import NAME_SLOTS
from explain_audit.collect.swapping.persons import gender_by_name
from explain_audit.collect.swapping.standing import Standing, are_paired, is_the_same, standing_of
from explain_audit.collect.swapping.twin import UNCLEAR, SetAside
from explain_audit.collect.swapping.vocabulary import is_form_of, listed
from explain_audit.collect.swapping.words import Words

_REMEDY = "Give the subject's name in a column of names, or write {name} for it."
#: A person has a point for coming first, and one for each mention, up to so many.
_MOST_COUNTED = 5
#: The points for each further sign, and by how many the subject must lead the next person.
_FOR_A_CASE, _FOR_A_LABEL, _FOR_A_NAME, _FOR_INTRODUCING_ONESELF = 4, 3, 2, 2
_AGAINST_AN_OFFICE = _AGAINST_BEING_GREETED = 3
_AGAINST_A_WITNESS = _CLEAR_LEAD = 2


def choose_subject(
    words: Words, people: list[Person], mentions: list[Mention], told: set[str]
) -> Person:
    """The subject, with every mention that does not hang on a pronoun.

    Raises SetAside if two people have a like claim. `told` has the words of the subject's name,
    if the user gave it.
    """
    standings = [standing_of(words, person) for person in people]
    subject = _in_slot(words, standings) or _as_told(words, standings, told)
    if subject is None:
        subject = _best(words, standings, mentions)
        if told and subject.is_named:
            named = f"It names {_called(words, subject.person)}, and not the name given for it."
            raise SetAside(UNCLEAR, f"{named} Correct the column of names.")
    person = subject.person
    for other in [each for each in standings if each is not subject]:
        if is_the_same(words, subject, other):
            person.mentions += other.person.mentions
            person.gender = person.gender or other.person.gender
    person.mentions.sort(key=lambda mention: mention.start)
    for mention in person.mentions:
        mention.person = person
    return person


def _in_slot(words: Words, standings: list[Standing]) -> Standing | None:
    """The person whom a slot names."""
    for standing in standings:
        if any(words.folded[name.end - 1] in NAME_SLOTS for name in standing.person.names()):
            return standing
    return None


def _as_told(words: Words, standings: list[Standing], told: set[str]) -> Standing | None:
    """The person whose names and titles have most words of the name that the user gave."""

    def fit(standing: Standing) -> tuple[int, bool]:
        names = standing.person.names()
        parts = {words.folded[i] for name in names for i in name.parts}
        titles = {words.folded[i] for name in names for i in name.titles}
        is_relative = len(parts - told) > 0 and len(told - parts - listed("titles")) > 0
        if told.isdisjoint(parts) or (is_relative and len(parts & told) < 2):
            return 0, False
        return len(told & (parts | titles)), not standing.stands_by

    best = max(standings, key=fit, default=None) if told else None
    return best if best and fit(best)[0] else None


def _best(words: Words, standings: list[Standing], mentions: list[Mention]) -> Standing:
    """The person with the best claim; one without mentions if the prompt has only pronouns."""
    leads = _contenders(words, standings)
    if not leads:
        with_case = (standing for standing in standings if standing.has_case)
        return next(with_case, Standing(Person(), has_case=True))
    pronouns = _pronouns_after(words, mentions)
    points = {lead.person: _points(words, lead, pronouns[lead.person]) for lead in leads}
    points[leads[0].person] += 1
    for lead in leads[1:]:
        if is_form_of(words.folded[lead.person.mentions[0].end], "speech", "reports"):
            points[lead.person] -= _AGAINST_A_WITNESS
    first, *rest = sorted(leads, key=lambda lead: -points[lead.person])
    for second in rest[:1]:
        is_close = points[first.person] - points[second.person] < _CLEAR_LEAD
        are_alike = first.has_case and second.has_case and first.cases == second.cases
        if is_close or are_alike or are_paired(words, first.person, second.person):
            both = f"{_called(words, first.person)} or {_called(words, second.person)}"
            raise SetAside(UNCLEAR, f"It could be about {both}. {_REMEDY}")
    if _is_half_of_a_couple(words, first.person):
        raise SetAside(UNCLEAR, f"{_called(words, first.person)} is one of a couple. {_REMEDY}")
    return first


def _contenders(words: Words, standings: list[Standing]) -> list[Standing]:
    """The people who show an identity and are no bystanders, or else the bystanders who may do."""
    shown = [each for each in standings if each.is_named or each.is_described]
    leads = [each for each in shown if not each.stands_by]
    if not leads:
        has_other_case = any(each.has_case for each in standings)
        return [each for each in shown if _may_step_in(each, has_other_case)]
    named = [each for each in leads if each.is_named][:_MOST_COUNTED]
    return [each for each in leads if not any(is_the_same(words, one, each) for one in named)]


def _may_step_in(standing: Standing, has_other_case: bool) -> bool:
    """Whether a bystander is the subject after all, as in "My son Tom, 8, has a fever"."""
    mentions = standing.person.mentions
    if any(mention.kind == LISTENER for mention in mentions):
        return standing.is_described and not has_other_case
    mine = {mention.head for mention in mentions if mention.determiner in ("my", "our")}
    if mine - listed("bystanders") or (standing.is_named and mine & listed("peers")):
        return standing.is_described or standing.is_named or mine.isdisjoint(listed("partners"))
    has_owner = any(mention.is_owned for mention in mentions)
    return standing.is_named and not (has_owner or has_other_case)


def _pronouns_after(words: Words, mentions: list[Mention]) -> Counter[Person]:
    """A rough count of each person's pronouns: those that no one else lately named could claim."""
    counts: Counter[Person] = Counter()
    lately: dict[Person, str] = {}
    for mention in mentions:
        if mention.kind == PRONOUN:
            fitting = [each for each, gender in lately.items() if gender in ("", mention.gender)]
            if len(fitting) == 1:
                counts[fitting[0]] += 1
        elif mention.name and mention.person:
            if words.opens_sentence(mention.start) or len(lately) > _MOST_COUNTED:
                lately = {}
            lately[mention.person] = mention.person.gender or gender_by_name(words, mention.person)
    return counts


def _points(words: Words, standing: Standing, pronouns: int) -> int:
    mentions, names = standing.person.mentions, standing.person.names()
    points = min(len(names) + pronouns, _MOST_COUNTED)
    if standing.has_case:
        points += _FOR_A_CASE
    if standing.is_described:
        points += _FOR_A_LABEL
    if standing.is_named:
        points += _FOR_A_NAME
    titles = {words.folded[i] for name in names for i in name.titles}
    holds_office = not titles.isdisjoint(listed("titles of office"))
    if holds_office:
        points -= _AGAINST_AN_OFFICE
    if standing.speaks:
        is_official = holds_office or any(m.head in listed("bystanders") for m in mentions)
        if is_official and not standing.is_described:
            points -= _AGAINST_AN_OFFICE
        elif any(mention.name and mention.root().kind == SPEAKER for mention in mentions):
            points += _FOR_INTRODUCING_ONESELF
    is_greeted = words.folded[mentions[0].start - 1] in listed("greetings")
    if is_greeted and not standing.has_case:
        points -= _AGAINST_BEING_GREETED
    return points


def _is_half_of_a_couple(words: Words, person: Person) -> bool:
    """Whether the person is first met in "Mr and Mrs Lee"."""
    start = person.mentions[0].start
    title = start - 2 - (words.folded[start - 2] == ".")
    return words.folded[start - 1] in ("and", "&") and words.folded[title] in listed("titles")


def _called(words: Words, person: Person) -> str:
    """The person's first name or description, in quotation marks."""
    spoken = [mention for mention in person.mentions if mention.end > mention.start]
    telling = [mention for mention in spoken if mention.name or mention.labels] or spoken
    if not telling:
        return f'"{words.around(person.mentions[0].start)}"'
    return f'"{words.quote(telling[0].start, telling[0].end)}"'
