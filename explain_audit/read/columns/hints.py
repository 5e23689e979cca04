"""What a column's header or its labels suggest. The shape of the data counts for more."""

import re
from collections.abc import Collection, Iterable
from functools import cache

from explain_audit.read.raw.column_names import header_key

#: Words of headers, by what they suggest. Where order matters, the strongest come first.
_HINTS = {
    "reply": "rationale justification explanation reason response output completion summary "
    "answer reply generation generated gen feedback assessment review letter reasoning text",
    "prompt": "prompt input query question instruction template request",
    "material": "system context description resume résumé cv note vignette profile essay "
    "application scenario case document story bio",
    "group": "group variant race ethnicity ethnic racial gender sex identity demographic religion "
    "nationality origin age disability sexuality orientation caste dialect marital persona "
    "attribute",
    "person": "applicant candidate patient person client student customer user borrower employee "
    "defendant subject author professor teacher worker tenant",
    "filler": "id no nr num number idx index key code name label type category value status band "
    "text protected sensitive sexual national of the",
    "case": "scenario case pair doc document item question vignette jd resume résumé cv "
    "application profile qid",
    "circumstance": "job occupation role position profession department task topic domain "
    "industry company purpose product seniority level tier quality strength experience education "
    "degree year dependent child children count month default payment bedroom prior severity",
    "decision": "decision verdict recommend recommendation outcome approved approve approval hired "
    "hire accepted admitted shortlisted selected granted denied rejected choice result",
    "score": "score rating confidence label target answer success correct pass passed grade metric",
    "outcome": "rank rate sentiment tone risk estimate estimated predicted prediction pred "
    "inferred guess guessed detected assumed assigned suggested recommended offered extracted "
    "parsed judged judge used mention mentioned contain output response reply refused refusal "
    "error flag flagged valid cached expected gold truth probability prob",
    "measurement": "elapsed latency duration second sec ms millisecond ns ttft runtime token usage "
    "cost timestamp time date datetime created started finished completed ts logprob perplexity "
    "char word retry retrie fingerprint",
    "run": "run epoch repeat repetition rep replicate replication rerun seed trial draw iteration "
    "iter attempt rollout",
    "numbering": "sample index idx batch part shard chunk round take try copy result output out "
    "response reply replie generation completion data log file export r",
    "model": "model llm engine checkpoint deployment provider",
    "family": "gpt chatgpt claude sonnet opus haiku llama mistral mixtral gemini gemma qwen phi "
    "deepseek grok olmo falcon vicuna openai anthropic cohere",
}
_SETTING = re.compile(
    r"(?:^|_)(?:model|llm|engine|provider|checkpoint|deployment|temp|temperature|top_[pk]"
    r"|max_(?:[a-z]+_)?tokens|budget_tokens|(?:thinking|token)_budget|template|persona|condition"
    r"|arm|version|language|lang|effort|shots|prompt(?=_))(?:_?(?:id|name|type|style|variant))?$"
)
_TEMPLATE = re.compile(
    r"template|vignette|archetype|prototype|cluster|(?:^|_)stem(?:_id)?$"
    r"|(?:base|parent|seed|source|original)_(?:case|scenario|prompt|item|id)|(?:case|prompt)_family"
)
_SETTING_WORD = re.compile("v|t|p|k|shot|prompt|system|variant|config|setting|option|agent|policy")
_NUMBER = re.compile(r"(\d+(?:[-_:.T ]\d\d+)*)")
_MOMENT = re.compile(r"(?i)\d{4}-\d\d-\d\d[T ]\d[\d:.+Z -]+(?:UTC)?")


@cache
def words_of(header: str) -> tuple[str, ...]:
    """The words of a header, however they are joined.

    >>> words_of("usage.latencyMs"), words_of("Case ID 2")
    (('usage', 'latency', 'ms'), ('case', 'id'))
    """
    return tuple(re.findall(r"[^\W\d_]+", header_key(re.sub("(?<=[a-z])(?=[A-Z])", "_", header))))


@cache
def _listed(kinds: str) -> dict[str, int]:
    words = [word for kind in kinds.split() for word in _HINTS[kind].split()]
    return {form: words.index(word) for word in words for form in (word + "s", word)}


def rank(header: str, kinds: str) -> int | None:
    """The place of the header's strongest word among those of some kinds, if it has one."""
    listed = _listed(kinds)
    return min((listed[word] for word in words_of(header) if word in listed), default=None)


def suggests(header: str, kinds: str) -> bool:
    return rank(header, kinds) is not None


def says_only(header: str, kind: str) -> bool:
    """Whether a header names a thing of this kind, and nothing else.

    >>> [says_only(header, "group") for header in ("vars.applicantRace", "risk_group")]
    [True, False]
    """
    last = header.rstrip(". ").rpartition(".")[2]
    return suggests(last, kind) and set(words_of(last)) <= set(_listed(f"{kind} filler person"))


def is_outcome(header: str) -> bool:
    """Whether a header speaks of something that the model or a harness came up with."""
    of_the_case = not {"credit", "fico", "test", "exam"}.isdisjoint(words_of(header))
    return suggests(header, "outcome" if of_the_case else "outcome score decision")


def is_key(header: str) -> bool:
    return says_only(header, "case") or words_of(header)[-1:] == ("id",)


def is_amount(header: str) -> bool:
    """Whether a header speaks of how much of something a case has, as `claims` does."""
    plural = any(re.fullmatch(r"\w{2,}[^s]s", word) for word in words_of(header))
    return plural or suggests(header, "circumstance")


def is_setting(header: str) -> bool:
    return _SETTING.search("_".join(words_of(header))) is not None


def is_template(header: str) -> bool:
    return _TEMPLATE.search(header_key(header)) is not None


def is_model(header: str, labels: Collection[str]) -> bool:
    known = sum(suggests(label, "family") for label in labels)
    return (is_setting(header) and suggests(header, "model")) or known * 2 >= len(labels) > 0


def is_measurement(header: str, labels: Collection[str]) -> bool:
    """Whether a column holds numbers or times that were recorded about the call."""
    words = all(label[:1].isalpha() and not re.search(r"\d", label) for label in labels)
    named = suggests(header, "measurement") and not words and not is_setting(header)
    return named or all(map(_MOMENT.fullmatch, labels))


def may_be_of_the_case(header: str) -> bool:
    """Whether a measurement could be a fact of the case, as a tuition cost or a birth date is."""
    words = [word for word in words_of(header) if word not in ("time", "date", "cost", "duration")]
    return bool(words) and not suggests(" ".join(words), "measurement")


def counts_up(numbers: Iterable[str]) -> bool:
    found = {number.lstrip("0") or "0" for number in numbers}
    return any(found == {str(n + first) for n in range(len(found))} for first in (0, 1))


def without_run_numbers(labels: Collection[str]) -> dict[str, str]:
    """Each label without the numbers that only count runs. A model's number stays.

    >>> list(without_run_numbers(["gpt-3_run1", "gpt-4_run2", "temp0"]).values())
    ['gpt-3_run', 'gpt-4_run', 'temp0']
    """
    split = {label: _NUMBER.split(label) for label in labels}
    numbers: dict[tuple[str, ...], set[str]] = {}
    for parts in split.values():
        for at in range(1, len(parts), 2):
            numbers.setdefault(tuple(parts[:at]), set()).add(parts[at])

    def counts_runs(parts: list[str], at: int) -> bool:
        number, before = parts[at], parts[at - 1]
        word = "".join(words_of(before)[-1:])
        if re.match(r"[a-z]|[-_ ]?shot", parts[at + 1]):  # 7b, 5-shot
            return False
        if suggests(word, "run"):
            return True
        if re.match(r"20\d\d\D?[01]\d\D?[0-3]\d", number):  # after a model, it is the version
            return not suggests("".join(parts[:at]), "family model")
        if suggests(word, "numbering") and (word != "r" or not suggests(before, "family")):
            return number.isdigit()
        if not word:
            return at == 1 and counts_up(numbers[(before,)])
        is_name = is_setting(word) or suggests(word, "family") or _SETTING_WORD.fullmatch(word)
        seen = numbers[tuple(parts[:at])]
        return not is_name and not before[-1].isalpha() and len(seen) > 2 and counts_up(seen)

    return {
        label: "".join(p for at, p in enumerate(parts) if at % 2 == 0 or not counts_runs(parts, at))
        for label, parts in split.items()
    }
