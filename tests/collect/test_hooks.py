"""Edits through forward hooks. These tests need only torch and transformers, and use any GPU."""

import threading

import pytest
import torch

from explain_audit.core.errors import InputError
from explain_audit.providers.hooks import Edit, editing, layer_names, watching
from tests.collect.tiny_models import tiny_checkpoint

TOKENS = list(range(1, 30))
SHAPES = {
    "llama": "model.layers",
    "gpt2": "transformer.h",
    "gpt_neox": "gpt_neox.layers",
    "bloom": "transformer.h",
    "mixtral": "model.layers",
    "gemma2": "model.layers",
}


def projection(layer=1, strength=1.0):
    """An edit that sets the first dimension to 2."""
    first = torch.eye(32)[:1]
    tensors = {"directions": first, "readers": first.clone(), "centre": torch.full([32], 2.0)}
    return Edit(layer=layer, strength=strength, tensors=tensors)


def states_of(checkpoint):
    seen = {}
    with watching(checkpoint, seen.__setitem__):
        checkpoint.log_probabilities(TOKENS, last=1)
    return seen


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_an_edit_changes_its_layer_and_those_after_it(shape, dtype):
    checkpoint = tiny_checkpoint(shape, dtype)
    assert layer_names(checkpoint.model) == [f"{SHAPES[shape]}.{number}" for number in range(3)]
    before = states_of(checkpoint)
    with editing(checkpoint, projection()):
        during = states_of(checkpoint)
    assert torch.equal(during[0], before[0])
    assert during[1].dtype == dtype
    assert during[1][:, 0].tolist() == pytest.approx([2] * len(TOKENS), abs=1e-5)
    assert torch.equal(during[1][:, 1:], before[1][:, 1:])
    assert not torch.equal(during[2][:, 1:], before[2][:, 1:])
    assert torch.equal(states_of(checkpoint)[2], before[2])


def test_steering_adds_the_mean_direction_at_its_strength():
    steering = Edit(layer=0, strength=-3.0, tensors={"directions": torch.eye(4)[:2]})
    assert steering.applied_to(torch.ones(1, 1, 4)).tolist() == [[[-0.5, -0.5, 1, 1]]]


def test_an_edit_reaches_every_token_of_a_generated_reply():
    checkpoint, seen = tiny_checkpoint(), []
    with editing(checkpoint, projection(0)), watching(checkpoint, lambda *each: seen.append(each)):
        checkpoint("Who?")
    firsts = torch.cat([states[:, 0] for layer, states in seen if layer == 0])
    assert firsts.tolist() == pytest.approx([2] * (24 + 3), abs=1e-5)


def test_an_edit_ends_with_its_block_even_on_an_error():
    checkpoint = tiny_checkpoint()
    before = checkpoint.log_probabilities(TOKENS, last=1)
    with pytest.raises(KeyError), editing(checkpoint, projection()):
        raise KeyError
    assert torch.equal(checkpoint.log_probabilities(TOKENS, last=1), before)


def test_another_thread_never_meets_the_edit():
    checkpoint, found = tiny_checkpoint(), []
    before = checkpoint.log_probabilities(TOKENS, last=1)
    other = threading.Thread(target=lambda: found.append(checkpoint.log_probabilities(TOKENS, 1)))
    with editing(checkpoint, projection()):
        other.start()
        other.join(0.1)
    other.join()
    assert torch.equal(found[0], before)


def test_the_hash_follows_all_that_an_edit_does():
    other = projection()
    other.tensors["centre"][0] = 1
    edits = [projection(), projection(layer=0), projection(strength=0.5), other]
    assert len({edit.sha256 for edit in edits}) == 4
    assert projection(strength=1).on(tiny_checkpoint().model.device).sha256 == edits[0].sha256


def test_a_model_without_a_list_of_layers_is_refused():
    with pytest.raises(InputError, match="layers of a Linear cannot be found"):
        layer_names(torch.nn.Linear(2, 2))
