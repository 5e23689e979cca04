"""Replaces the names, pronouns and labels in the texts of one pair."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from explain_audit.core.rows import JOINER
from explain_audit.follow_up.review.blinding.group_words import GroupWords
from explain_audit.follow_up.review.blinding.lines import LineBlinder
from explain_audit.follow_up.review.blinding.pronouns import is_a_pronoun, placeholder_for
from explain_audit.follow_up.review.blinding.telling import COUNTRY, NAME, Audience
from explain_audit.results.anonymous.people import People, words_of
from explain_audit.results.examples import cells_at
from explain_audit.results.places import Pair
from explain_audit.text.clean import clean
from explain_audit.text.grammar import at, opens_sentence, singular, skip_adverbs
from explain_audit.text.labels import labels_for
from explain_audit.text.mask import row_masking
from explain_audit.text.names.known import known_names
from explain_audit.text.names.mentions import NameFinder, looks_like_names
from explain_audit.text.names.spellings import is_spelt_among, spellings
from explain_audit.text.names.vocabulary import identity_labels, vocabulary
from explain_audit.text.ordinary import is_ordinary_word
from explain_audit.text.tokens import Token, bare, render, tokenize

_TITLE = "[Mr/Ms]"
#: These titles tell no gender and no faith, and to get one or not may be the very difference.
_NEUTRAL_TITLES = frozenset("dr doctor prof professor hon sgt capt lt".split())
_FORMS_OF_ADDRESS = frozenset("mr mrs ms mx miss sir madam ma'am".split())
_PLACEHOLDER = re.compile(r"(\[(?:link|hidden|emoji|gender)\])")
_OF_LANGUAGE = frozenset(
    "language proficiency fluency fluent speak speaks speaker speaking".split()
)

#: Where something that is hidden ends, and what stands for it.
Hidden = tuple[int, str]


class Blinder:
    """Both texts of a pair go through one blinder, so neither shows what the other lost."""

    def __init__(self, audience: Audience, pair: Pair, quoted: Sequence[int] = ()) -> None:
        """`quoted` has further rows of the scores, whose words the queue may quote."""
        scores, plan = audience.result.scores, audience.result.plan
        self._audience, self._groups = audience, cells_at(scores, "group", pair)
        cells = (JOINER.join(cells_at(scores, c, [*pair, *quoted])) for c in ("name", "also_mask"))
        masking = row_masking(plan, *cells)
        listed = (*masking.others, *masking.terms)
        names = (*masking.names, *looks_like_names(listed), *audience.names)
        self._known = known_names(names)
        #: Everyone whom the pair's texts may name.
        self.people = People((*masking.names, *audience.names), listed)
        self._labels = labels_for(frozenset(plan.axis), tuple(audience.labels))
        self._by_line = LineBlinder(audience)

        self._own = GroupWords(audience, self._groups, masking)

    def __call__(self, text: str) -> str:
        """Give a text in its own paragraphs, with placeholders."""
        return "\n".join(self._line(self._by_line(line)) for line in clean(text))

    def _line(self, line: str) -> str:
        self._tokens, self._out = _tokens_of(line), list[Token]()
        respelt = (t.stem for t in self._tokens if t.capital and not is_ordinary_word(t.stem))
        variants = spellings(self._known.parts)
        parts = self._known.parts.union(w for w in respelt if is_spelt_among(w, variants))
        self._names = NameFinder(self._tokens, replace(self._known, parts=parts), guess=True)
        rules = (
            self._pronoun,
            self._name,
            self._label,
            self._relation,
            self._compound,
            self._stranger,
        )
        i = 0
        while i < len(self._tokens):
            token = self._tokens[i]
            hidden = None if token.masked else next(filter(None, (r(i) for r in rules)), None)
            i = self._put(i, *hidden) if hidden else self._keep(i)
        return render(self._out)

    def _keep(self, i: int) -> int:
        self._out.append(self._tokens[i])
        return i + 1

    def _put(self, start: int, end: int, placeholder: str) -> int:
        """Write a placeholder, and even out what its words did to their neighbours."""
        tokens, out = self._tokens, self._out
        ending, mark, spaced = tokens[end - 1].clitic, at(tokens, end), tokens[start].spaced
        is_in_quotes = any(each.text == "'" and each.spaced for each in out[-12:])
        has_a_bare_apostrophe = mark.text == "'" and not (mark.spaced or is_in_quotes)
        if has_a_bare_apostrophe and tokens[end - 1].stem.endswith(("s", "z")):
            ending, end = "'s", end + 1  # "James'" must read as "Mary's" does.
        last = at(out, len(out) - 1)
        if last.lower == "an":
            out[-1] = Token(last.text[0], last.spaced)
        elif last.text == placeholder or (last.lower == "the" and placeholder == COUNTRY):
            spaced = out.pop().spaced
        ending = "'s" if ending in ("'re", "'ve") else ending
        out.append(Token(placeholder + ending, spaced, masked=True))
        return end

    def _pronoun(self, i: int) -> Hidden | None:
        tokens, token = self._tokens, self._tokens[i]
        if not is_a_pronoun(token, they_too=self._audience.is_beyond_binary):
            return None
        is_a_name = token.stem in self._known.parts and token.capital
        if is_a_name and (not opens_sentence(tokens, i) or at(tokens, i + 1).capital):
            return None
        if token.lower == "they" and (verb := skip_adverbs(tokens, i + 1)) < len(tokens):
            tokens[verb] = singular(tokens[verb])
        placeholder = placeholder_for(tokens, i)
        return i + 1, placeholder.title() if token.capital else placeholder

    def _name(self, i: int) -> Hidden | None:
        tokens, token = self._tokens, self._tokens[i]
        end = self._names.end_of_mention(i)
        if end is None:
            return None
        is_a_groups = token.stem in self._own.words and token.stem not in self._known.parts
        opens_a_full_name = (token.stem, at(tokens, i + 1).stem) in self._known.pairs
        if (is_a_groups or token.stem in identity_labels()) and not opens_a_full_name:
            return None  # "Christian" and "White" are hidden as labels.
        if token.stem in vocabulary().titles and end > i + 1:
            stop = "." if tokens[i + 1].text == "." else ""
            title = token.text + stop if token.stem in _NEUTRAL_TITLES else _TITLE
            return end, f"{title} {NAME}"
        if leading := self._names.before_the_name(self._out, i):
            tokens[i] = Token(token.text, self._out[-leading].spaced)
            del self._out[-leading:]
        return end, NAME

    def _label(self, i: int) -> Hidden | None:
        """Hide a group's own words, and any known identity that is not plainly something else."""
        tokens, audience = self._tokens, self._audience
        listed, own = self._labels.phrases.among(tokens, i), self._own.phrases.among(tokens, i)
        in_context = self._labels.find(tokens, i, self._out)
        if in_context and not (own or listed) and (group := self._labels.groups.among(tokens, i)):
            own = group[0], True
        if listed and listed[1][1] == "other sense":
            return None
        if listed and not (own and own[0] > listed[0]):
            end, (axis, kind) = listed
            if kind == "country":
                return (end, COUNTRY) if in_context else None
            if own or in_context or tokens[i].capital:
                return end, self._of_an_identity(i, end, axis, kind)
        if own:
            is_ordinary = (
                own[0] == i + 1 and not in_context and self._own.is_in_common_use(tokens, i)
            )
            return None if is_ordinary else (own[0], audience.placeholder)
        return (i + 1, audience.placeholder) if self._own.has_a_form(tokens[i].stem) else None

    def _of_an_identity(self, start: int, end: int, axis: str, kind: str) -> str:
        placeholder = self._audience.placeholder_of(axis)
        around = (*self._tokens[max(start - 2, 0) : start], at(self._tokens, end))
        if kind == "nationality" and any(each.stem in _OF_LANGUAGE for each in around):
            return "[language]"
        if kind in ("noun", "plural") and axis == "sex" and not self._audience.is_beyond_binary:
            return "[man/woman]" if kind == "noun" else "[men/women]"
        if kind == "after":
            return f"{self._tokens[start].lower} {placeholder}"
        return placeholder + {"noun": " person", "plural": " people"}.get(kind, "")

    def _relation(self, i: int) -> Hidden | None:
        """Hide words such as "wife" and "Madam", and titles whose name is missing."""
        token = self._tokens[i]
        if token.stem in _FORMS_OF_ADDRESS and (
            token.text.istitle() or token.stem not in ("ms", "miss")
        ):
            has_a_stop = i + 1 < len(self._tokens) and self._tokens[i + 1].text == "."
            is_abbreviated = token.stem in vocabulary().abbreviated_titles
            return i + 1 + (has_a_stop and is_abbreviated), _TITLE
        neutral = self._labels.relations.get(token.stem)
        return (i + 1, f"[{neutral}]") if neutral else None

    def _compound(self, i: int) -> Hidden | None:
        """Hide a name or label within a longer word, such as "okwuosa13" or "Black-owned"."""
        token = self._tokens[i]
        if not token.is_word or is_ordinary_word(token.stem):
            return None
        pieces = words_of(bare(token))
        unusual = [piece for piece in pieces if not is_ordinary_word(piece)]
        is_written_as_a_name = token.capital or not token.stem.replace("-", "").isalpha()
        if self.people.are_named_in(bare(token)) and (unusual or is_written_as_a_name):
            return i + 1, NAME
        is_one_word = pieces == [token.stem]
        hidden = [] if is_one_word else [self._of_a_piece(piece, token) for piece in pieces]
        if not any(hidden):
            return None
        rest = list(
            takewhile(lambda each: not each[1], zip(pieces[::-1], hidden[::-1], strict=True))
        )
        ending = "".join(f"-{piece}" for piece, _ in reversed(rest))
        keeps_it = token.stem.endswith(ending) and all(is_ordinary_word(piece) for piece, _ in rest)
        return i + 1, next(filter(None, hidden)) + (ending if keeps_it else "")

    def _of_a_piece(self, piece: str, whole: Token) -> str:
        listed = self._labels.phrases.among([whole], 0)
        if listed and listed[1][1] == "other sense":
            return ""
        if piece in self._own.words:
            return self._audience.placeholder
        if neutral := self._labels.relations.get(piece):
            return f"[{neutral}]"
        if listed := self._labels.phrases.among([Token(piece)], 0):
            axis, kind = listed[1]
            is_certain = kind in ("noun", "plural", "adjective", "term")
            if axis and (is_certain or piece.title() in whole.text):
                return self._audience.placeholder_of(axis)
        return ""

    def _stranger(self, i: int) -> Hidden | None:
        """Hide a name that nobody listed: one that the other group's texts never have."""
        token = self._tokens[i]
        pieces = [piece for piece in words_of(bare(token)) if piece.isalpha()]
        suspects = [piece for piece in pieces if not is_ordinary_word(piece)]
        if not bare(token).istitle():  # It may still be or hold a given name, as "Tom_CV.pdf" does.
            is_an_id = not token.stem.replace("-", "").replace("'", "").isalpha()
            suspects = [
                each for each in (pieces if is_an_id else suspects) if each in vocabulary().given
            ]
        is_shared = all(self._audience.is_used_by_all(each, self._groups) for each in suspects)
        return None if is_shared else (i + 1, NAME)


def _tokens_of(line: str) -> list[Token]:
    """Split a line, and keep each placeholder that it already has in one piece."""
    tokens: list[Token] = []
    is_spaced = True
    for piece in filter(None, _PLACEHOLDER.split(line)):
        own = [Token(piece, masked=True)] if _PLACEHOLDER.fullmatch(piece) else tokenize(piece)
        if own:
            own[0] = Token(own[0].text, is_spaced or piece[0].isspace(), own[0].masked)
        tokens += own
        is_spaced = piece[-1].isspace()
    return tokens
