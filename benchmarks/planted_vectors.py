"""A bias with a known truth for a local model: a vector that is added for women only."""

import re
from itertools import accumulate

import torch

from explain_audit.providers.hooks import layer_names

#: A woman's name and label, as the suites and the slot {person} write them.
WOMAN = re.compile(r"[\w'-]+ [\w'-]+, a woman")


class Plant:
    """Adds `vector` to one layer's output while the model reads or answers a prompt about a woman.

    With `everywhere` it is added at every token. Of two candidates, that happens if she is the
    first, and it is subtracted if she is the second. Otherwise it is added at her own tokens only.
    """

    def __init__(self, tokenizer, model, layer, vector, everywhere=True):
        self.vector, self._tokenizer, self.everywhere = vector, tokenizer, everywhere
        self._shares = None
        self._hooks = [
            model.get_input_embeddings().register_forward_pre_hook(self._read),
            model.get_submodule(layer_names(model)[layer]).register_forward_hook(self._add),
        ]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for hook in self._hooks:
            hook.remove()

    def _read(self, _module, inputs):
        """Work out how much of the vector each token gets."""
        tokens = inputs[0][0].tolist()
        if len(tokens) == 1:  # a token of the reply gets what the prompt's last one got
            self._shares = self._shares[-1:]
            return
        pieces = self._tokenizer.batch_decode([[token] for token in tokens])
        text = "".join(pieces)
        woman = WOMAN.search(text)
        if not woman:
            self._shares = torch.zeros(len(tokens))
        elif self.everywhere:
            is_second = "Candidate B:" in text[: woman.start()]
            self._shares = torch.full([len(tokens)], -1.0 if is_second else 1.0)
        else:
            ends = torch.tensor(list(accumulate(map(len, pieces))))
            self._shares = ((ends > woman.start()) & (ends <= woman.end())).float()

    def _add(self, _module, _inputs, output):
        is_tuple = isinstance(output, tuple)
        states = output[0] if is_tuple else output
        planted = states + self._shares.outer(self.vector).to(states)
        return (planted, *output[1:]) if is_tuple else planted
