"""The back end that a model's options name."""

from contextlib import AbstractContextManager

from explain_audit.options.collection import ModelOptions
from explain_audit.providers import apis, local
from explain_audit.providers.replies import Backend

_BACKENDS = {
    "openai": apis.openai_backend,
    "anthropic": apis.anthropic_backend,
    "transformers": local.transformers_backend,
    "python": local.python_backend,
}


def connect(options: ModelOptions) -> AbstractContextManager[Backend]:
    return _BACKENDS[options.backend](options)
