"""Small synthetic checkpoints with random weights. They need only torch and transformers."""

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from explain_audit.providers.checkpoint import Checkpoint

TEMPLATE = (
    "{% for message in messages %}[{{ message.role }}]\n{{ message.content }}\n{% endfor %}"
    "{% if add_generation_prompt %}[assistant]\n{% endif %}"
)
DEVICE = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"


def letter_tokenizer(merges=(("Ġ", "A"), ("Ġ", "B")), template=TEMPLATE):
    """A token for each byte, and one for each of the `merges`, in which Ġ is a space."""
    tokens = ["<stop>", *sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    letters = Tokenizer(models.BPE({token: at for at, token in enumerate(tokens)}, list(merges)))
    letters.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    letters.decoder = decoders.ByteLevel()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=letters, eos_token="<stop>")
    tokenizer.chat_template = template
    return tokenizer


def random_model(tokenizer, shape="llama", context=2048, seed=0):
    """A decoder of three layers, of the shape that transformers knows by this name."""
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    if shape not in ("gpt2", "bloom"):
        sizes |= {"intermediate_size": 32, "num_key_value_heads": 2, "head_dim": 16}
    config = transformers.AutoConfig.for_model(
        shape,
        vocab_size=len(tokenizer),
        max_position_embeddings=context,
        initializer_range=0.1,
        bos_token_id=0,
        eos_token_id=0,
        pad_token_id=0,
        **sizes,
    )
    torch.manual_seed(seed)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def tiny_checkpoint(shape="llama", dtype=torch.float32, tokenizer=None, context=2048, **options):
    """A random model as the back end holds it: on the GPU, if there is one."""
    tokenizer = tokenizer or letter_tokenizer()
    model = random_model(tokenizer, shape, context).to(DEVICE, dtype)
    return Checkpoint(tokenizer, model, **{"temperature": 0, "max_tokens": 4} | options)
