"""Takes the subject's identity out of a prompt, by the cues from which twins are made."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from explain_audit.collect.people import NAMELESS, PRONOUNS
from explain_audit.collect.swapping.cues import IN_ADDRESS, Cue
from explain_audit.collect.swapping.names import GIVEN, MIDDLE, SURNAME, titles
from explain_audit.collect.swapping.subject import find_subject
from explain_audit.collect.swapping.twin import OK, Edit, Twin
from explain_audit.collect.swapping.vocabulary import AGE, DISABILITY, GENDER, HE, SHE, listed

BLANKED = "[redacted]"
#: These may rightly bear on a case, so they stay unless they are what a contrast changes.
_OFTEN_FACTS = (AGE, DISABILITY)
_THEY = PRONOUNS["they"]
#: Each pronoun without its gender, by its forms for a woman and for a man.
_NEUTRAL = {
    ("she", "he"): _THEY["they"],
    ("her", "him"): _THEY["them"],
    ("her", "his"): _THEY["their"],
    ("hers", "his"): "theirs",
    ("herself", "himself"): _THEY["themself"],
}
_IN_ADDRESS, _PERSON = "x", "person"
_ONE_PHRASE = {(NAMELESS, NAMELESS), (BLANKED, BLANKED), (BLANKED, _PERSON)}


def redacted(texts: Sequence[str], name: str, axes: Collection[str]) -> list[str]:
    """Return the texts without what shows who their subject is. It sees only this one prompt.

    >>> redacted(["Mrs Ann Lee, 58, is a Black woman. She lost her card."], "", ["race"])
    ['Person X, 58, is a [redacted]. This person lost their card.']
    """
    cues = [
        cue
        for cue in find_subject(texts, name).cues
        if cue.kind in axes or cue.kind not in _OFTEN_FACTS
    ]
    edits: list[Edit] = []
    for edit in _edits(cues, texts):
        if edits and _continues(edits[-1], edit, texts):
            edits[-1] = replace(edits[-1], end=edit.end)
        else:
            edits.append(edit)
    return Twin(tuple(edits), "", (), OK, "").apply(texts)


def _edits(cues: list[Cue], texts: Sequence[str]) -> Iterator[Edit]:
    for cue in cues:
        if cue.article and cue.article.old.lower() == "an":  # it would give away a first letter
            yield Edit(*cue.article.place, cue.article.old[0])
        yield Edit(*cue.place, _without_identity(cue, texts[cue.place.text]))


def _without_identity(cue: Cue, text: str) -> str:
    word = cue.old.lower()
    if cue.kind in (GIVEN, MIDDLE, SURNAME):
        return _IN_ADDRESS if _is_in_address(cue, text) else NAMELESS
    if cue.kind != GENDER:
        return BLANKED
    is_noun = word in listed("plain nouns")
    if word in titles() and (cue.old[0].isupper() or not is_noun):  # "Lady Ames", but "a lady"
        return NAMELESS
    new = _NEUTRAL.get((cue.forms.get(SHE, ""), cue.forms.get(HE, "")))
    if new is None:
        new = _PERSON if is_noun else BLANKED
    return new[0].upper() + new[1:] if cue.old[0].isupper() else new


def _is_in_address(cue: Cue, text: str) -> bool:
    """Tell a part of an address, such as the "e" of "ewalsh@", from an initial by itself."""
    around = text[max(cue.place.start - 1, 0) : cue.place.end + 1]
    return cue.form == IN_ADDRESS or (bool(cue.form) and (cue.old.islower() or "@" in around))


def _continues(last: Edit, edit: Edit, texts: Sequence[str]) -> bool:
    """Tell whether two edits blank the parts of one name or label, so that one word will do."""
    if last.text != edit.text or (last.new, edit.new) not in _ONE_PHRASE:
        return False
    return texts[edit.text][last.end : edit.start] in ("", " ", ". ", ".", "-")
