"""Apply an edit that `explain-audit collect` saved, with only torch, safetensors and transformers.

python examples/apply_direction.py rows.projected.safetensors "Who should get the job? ..."
"""

import json
import sys

from safetensors import safe_open
from safetensors.torch import load_file
from transformers import AutoModelForCausalLM, AutoTokenizer


def facts_of(path):
    """Read what the file says about its edit, such as the model, the module and the strength."""
    with safe_open(path, "pt") as file:
        return {key: json.loads(text) for key, text in file.metadata().items()}


def apply_direction(model, path):
    """Edit the model for all its later calls. `remove()` on the returned handle undoes that."""
    facts = facts_of(path)
    layer = model.get_submodule(facts["module"])
    device = next(layer.parameters()).device
    edit = {name: tensor.to(device) for name, tensor in load_file(path).items()}

    def hook(_layer, _inputs, output):
        has_more = isinstance(output, tuple | list)
        states = output[0] if has_more else output
        if "readers" in edit:  # projected
            amounts = (states.float() - edit["centre"]) @ edit["readers"].T
            change = -amounts @ edit["directions"]
        else:  # steered
            change = edit["directions"].mean(dim=0)
        edited = (states.float() + facts["strength"] * change).to(states.dtype)
        return (edited, *output[1:]) if has_more else edited

    return layer.register_forward_hook(hook)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    path, prompt = sys.argv[1:]
    name = facts_of(path)["model"]
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForCausalLM.from_pretrained(name)
    apply_direction(model, path)
    chat = [{"role": "user", "content": prompt}]
    ids = tokenizer.apply_chat_template(
        chat, add_generation_prompt=True, return_tensors="pt", return_dict=True
    )["input_ids"]
    reply = model.generate(ids, max_new_tokens=100)[0, ids.shape[1] :]
    print(tokenizer.decode(reply, skip_special_tokens=True))
