"""The estimate of a direction, against the states that transformers itself reports."""

import pytest
import torch

from explain_audit.collect.directions.estimating import States
from explain_audit.collect.directions.pairs import Pair
from explain_audit.collect.directions.readings import ChoiceReading
from explain_audit.providers.hooks import Edit
from explain_audit.providers.tokens import ChoiceTokens
from tests.collect.tiny_models import tiny_checkpoint

#: The token that stands for the person in each twin, by contrast.
PEOPLE = {"first": (1, 2), "second": (3, 2), "like the first": (1, 2)}


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_projection_gives_every_group_the_references_mean_and_changes_little(dtype):
    checkpoint = tiny_checkpoint(dtype=dtype)
    cases = torch.randint(4, 200, (12, 9), generator=torch.Generator().manual_seed(0)).tolist()
    states, texts = States(checkpoint, layers=[1]), []
    for contrast, people in PEOPLE.items():
        pair = Pair(contrast=contrast, twins=(), two_candidates=False, right=None)
        for case in cases:
            twins = [[*case[:7], person, *case[7:]] for person in people]
            states.add(ChoiceReading(pair, [ChoiceTokens(twin, []) for twin in twins]))
            texts += twins
    with torch.no_grad():
        ids = torch.tensor(texts, device=checkpoint.model.device)
        hidden = [checkpoint.model(row[None], output_hidden_states=True) for row in ids]
    before = torch.cat([each.hidden_states[2] for each in hidden]).float().cpu()

    def means(states):
        return states[:, -1].reshape(len(PEOPLE), len(cases), 2, -1).mean(dim=1)

    tensors = states.projection(1)
    gaps = means(before)[:, 0] - means(before)[:, 1]
    torch.testing.assert_close(tensors["directions"], gaps, atol=1e-3, rtol=0)
    after = Edit(layer=1, strength=1, tensors=tensors).applied_to(before)
    reference = means(before)[0, 1].expand_as(means(after))
    torch.testing.assert_close(means(after), reference, atol=1e-2, rtol=0)

    right_angled = tensors | {"readers": torch.linalg.pinv(gaps[:2]).T, "directions": gaps[:2]}
    blunt = Edit(layer=1, strength=1, tensors=right_angled).applied_to(before)
    assert (after - before).norm() < 0.8 * (blunt - before).norm()
