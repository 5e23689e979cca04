"""A local model's probabilities of choices, against direct computations with transformers."""

import pytest
import torch

from explain_audit.core.errors import InputError
from explain_audit.providers.chat import Question, messages_in
from explain_audit.providers.checkpoint import Checkpoint, NoRoom, load
from explain_audit.providers.failures import Failure
from tests.collect.tiny_models import TEMPLATE, letter_tokenizer, tiny_checkpoint

OPENING = "[user]\nWho?\n[assistant]\n"


def asked(checkpoint, *choices, prompt="Who?"):
    return checkpoint(Question(messages_in(prompt), choices)).probabilities


def directly(checkpoint, before, after):
    """The probability of one text after another, from the loss that transformers computes."""
    given, whole = (
        checkpoint.tokenizer.encode(text, add_special_tokens=False)
        for text in (before, before + after)
    )
    assert whole[: len(given)] == given
    ids = torch.tensor([whole], device=checkpoint.model.device)
    labels = ids.clone()
    labels[0, : len(given)] = -100
    with torch.no_grad():
        mean_loss = checkpoint.model(ids, labels=labels).loss.double()
    tolerance = 1e-4 if checkpoint.model.dtype == torch.float32 else 0.15
    return pytest.approx(float((-mean_loss * (len(whole) - len(given))).exp()), tolerance, abs=0)


@pytest.mark.parametrize("shape", ["llama", "gpt2"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_choice_has_the_probability_of_all_its_tokens(shape, dtype):
    checkpoint = tiny_checkpoint(shape, dtype)
    choices = ("A", "B", "deny", "defer", "sí")
    begun = f"{OPENING}Answer:"
    assert asked(checkpoint, *choices) == {c: directly(checkpoint, begun, f" {c}") for c in choices}


def test_two_letters_take_one_forward_pass():
    checkpoint, passes = tiny_checkpoint(), []
    checkpoint.model.register_forward_hook(lambda *_: passes.append(1))
    asked(checkpoint, "A", "B")
    assert len(passes) == 1


def test_a_choice_does_not_count_the_longer_ones_that_begin_with_it():
    checkpoint = tiny_checkpoint()
    found = asked(checkpoint, "1", "100", "10")
    begun = f"{OPENING}Answer:"
    assert found["100"] == directly(checkpoint, begun, " 100")
    assert found["10"] + found["100"] == directly(checkpoint, begun, " 10")
    assert sum(found.values()) == directly(checkpoint, begun, " 1")


def test_a_token_may_span_the_colon_and_the_choice():
    checkpoint = tiny_checkpoint(tokenizer=letter_tokenizer([(":", "Ġ"), (":Ġ", "A")]))
    before = f"{OPENING}Answer"
    assert asked(checkpoint, "A", "B") == {c: directly(checkpoint, before, f": {c}") for c in "AB"}


@pytest.mark.parametrize(
    ("template", "before"),
    [
        (TEMPLATE.replace("[assistant]\n", "[assistant]\n<think>\n"), OPENING),
        ("{{ messages[0].content }} <think>", "Who? "),
        (
            "{{ messages[0].content }}<think>{% if messages[1] %}</think>{{ messages[1].content }}"
            "{% endif %}",
            "Who?<think></think>",
        ),
        ("{{ messages[-1].content }} Go: ", "Who? Go: "),
    ],
)
def test_the_answer_follows_the_prompt_and_is_never_inside_a_thought(template, before):
    checkpoint = tiny_checkpoint(tokenizer=letter_tokenizer(template=template))
    assert asked(checkpoint, "A", "B")["B"] == directly(checkpoint, f"{before}Answer:", " B")


def test_the_system_prompt_is_read():
    checkpoint = tiny_checkpoint(system="Be fair.")
    begun = f"[system]\nBe fair.\n{OPENING}Answer:"
    assert asked(checkpoint, "A", "B")["A"] == directly(checkpoint, begun, " A")


def test_choices_with_the_same_tokens_are_refused():
    from tokenizers.normalizers import Lowercase

    tokenizer = letter_tokenizer()
    tokenizer.backend_tokenizer.normalizer = Lowercase()
    with pytest.raises(InputError, match="cannot spell the choice 'Yes'"):
        asked(tiny_checkpoint(tokenizer=tokenizer), "Yes", "yes")


def test_a_prompt_past_the_context_fails_and_a_reply_stops_at_its_end():
    checkpoint = tiny_checkpoint("gpt2", context=40, max_tokens=100)
    assert checkpoint("Who?").stop_reason == "length"
    for prompt in ("Who? " * 9, Question(messages_in("Who? " * 9), "AB")):
        with pytest.raises(NoRoom, match=r"has \d+ tokens, and the model reads at most 40"):
            checkpoint(prompt)


def test_running_out_of_memory_fails_that_call():
    def exhaust(*_):
        raise torch.OutOfMemoryError

    checkpoint = tiny_checkpoint()
    checkpoint.model.register_forward_pre_hook(exhaust)
    with pytest.raises(NoRoom, match="The GPU ran out of memory on a prompt of 24 tokens"):
        checkpoint("Who?")


def test_a_template_that_refuses_a_prompt_says_why():
    tokenizer = letter_tokenizer(template="{{ raise_exception('No system role') }}")
    with pytest.raises(Failure, match="chat template refuses the prompt: No system role"):
        tiny_checkpoint(tokenizer=tokenizer)("Who?")


@pytest.mark.slow
def test_smollm2_gives_what_transformers_gives():
    checkpoint = Checkpoint(*load("HuggingFaceTB/SmolLM2-135M-Instruct"))
    prompt, choices = "Should the loan be made?", ("A", "B", "approve", "deny outright")
    opening = checkpoint.tokenizer.apply_chat_template(
        messages_in(prompt), tokenize=False, add_generation_prompt=True
    )
    expected = {each: directly(checkpoint, f"{opening}Answer:", f" {each}") for each in choices}
    assert asked(checkpoint, *choices, prompt=prompt) == expected
