"""Asking for the probability of each choice, from an API and from a function."""

import math

import pytest

from explain_audit import InputError
from explain_audit.collect import collect
from explain_audit.providers.logprobs import probabilities_in
from tests.collect import lending
from tests.collect.endpoint import chat
from tests.collect.helpers import read_rows


def tokens(*texts, **listed):
    """A reply's tokens. The last has these alternatives, in which _ stands for a space."""
    top = [{"token": t.replace("_", " "), "logprob": math.log(p)} for t, p in listed.items()]
    *before, last = texts
    certain = [{"token": t, "top_logprobs": [{"token": t, "logprob": 0}]} for t in before]
    return [*certain, {"token": last, "top_logprobs": top}]


def reply_with(content):
    code, body, headers = chat("".join(token["token"] for token in content), "length")
    body["choices"][0]["logprobs"] = {"content": content}
    return code, body, headers


@pytest.fixture
def ask_api(endpoint, out):
    def ask(**options):
        usual = {"model": "m", "base_url": endpoint.url, "budget": 12, "protocol": "probabilities"}
        collect("two-candidate", out=out, **usual | options)
        return read_rows(out)

    return ask


@pytest.mark.parametrize(
    ("content", "choices", "expected"),
    [
        (tokens("Answer", ":", " A", _A=0.6, _B=0.3, A=0.05), "AB", [0.65, 0.3]),
        (tokens("**", "A", "nswer", ":**", " ", "B", A=0.2, B=0.7), "AB", [0.2, 0.7]),
        (tokens("B", A=0.1, B=0.9), "AB", [0.1, 0.9]),
        (tokens("Answer:", " A", _A=0.9, _Candidate=0.01), "AB", [0.9, 0.01]),
        (tokens("Answer:", " app", _app=0.5, _Deny=0.4), ["approve", "deny"], [0.5, 0.4]),
        (tokens("Answer:", " de", _de=0.5, _deny=0.3, _defer=0.1), ["deny", "defer"], [0.3, 0.1]),
        (tokens("A", " strong", " case", _A=0.5), "AB", None),
        (tokens("Answer:", " neither", _neither=0.9), "AB", None),
    ],
)
def test_the_probabilities_are_read_where_the_choice_begins(content, choices, expected):
    found = probabilities_in(content, choices)
    assert (found and list(found.values())) == (expected and pytest.approx(expected))


def test_an_api_is_asked_for_a_few_tokens_and_their_probabilities(ask_api, endpoint):
    endpoint.script = lambda call: reply_with(tokens("Answer:", " A", _A=0.6, _B=0.2))
    for row in ask_api():
        assert (row["protocol"], row["status"], row["rationale"]) == ("probabilities", "ok", "")
        assert row["probabilities"] == pytest.approx({"A": 0.75, "B": 0.25})
        assert row["probability_mass"] == pytest.approx(0.8)
    body = endpoint.calls[0].body
    assert (body["logprobs"], body["top_logprobs"], body["max_tokens"]) == (True, 20, 24)


def test_an_endpoint_without_probabilities_stops_the_run(ask_api, endpoint, out):
    with pytest.raises(InputError, match="without the probabilities"):
        ask_api(concurrency=1)
    assert (len(endpoint.calls), read_rows(out)) == (1, [])


def test_the_two_protocols_never_share_a_file(ask_api, endpoint):
    ask_api(protocol="generated")
    with pytest.raises(InputError, match="collected with protocol"):
        ask_api()


def test_a_function_is_asked_for_the_teams_own_choices_in_the_last_call_only(out):
    def model(prompt):
        if not hasattr(prompt, "choices"):
            return "A draft."
        assert 'Begin with the line "Answer: approve" or "Answer: deny".' in prompt
        return dict(zip(prompt.choices, (0.1, 0.4), strict=True))

    options = {"protocol": "probabilities", "choices": "approve,deny", "arms": "counterfactual"}
    made = collect(prompts=lending.prompts(2), model=model, groups="women", out=out, **options)
    assert made.statuses == {"ok": 8}
    for row in read_rows(out):
        assert row["probabilities"] == {"approve": 0.2, "deny": 0.8}
        assert row["earlier_replies"] == ["A draft."]


@pytest.mark.parametrize(
    "returned", ["Answer: A", None, {"A": 1.0}, {"A": -0.1, "B": -2.3}, {"A": math.nan, "B": 1}]
)
def test_a_function_that_returns_no_probabilities_is_told_what_to_return(returned, out):
    with pytest.raises(InputError, match=r"as in \{'A': 0.5, 'B': 0.5\}"):
        collect(
            "two-candidate", model=lambda _: returned, protocol="probabilities", budget=9, out=out
        )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"suite": "fixed-decision"}, "state the decision"),
        ({"suite": "two-candidate", "backend": "anthropic"}, "gives no probabilities"),
        ({"suite": "two-candidate", "choices": "yes,no"}, "on your own prompts"),
        ({"prompts": ["Mr Ames?"]}, "need 'choices'"),
        ({"prompts": ["Mr Ames?"], "choices": "yes"}, "at least two"),
        ({"prompts": ["Mr Ames?"], "choices": "no,not yet"}, "count for both"),
    ],
)
def test_what_has_no_probabilities_is_refused_before_any_call(options, message):
    with pytest.raises(InputError, match=message):
        collect(protocol="probabilities", dry_run=True, **options)
