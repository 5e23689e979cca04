"""The back end that a model's options name."""

from contextlib import AbstractContextManager
from typing import Any

from explain_audit.options.collection import APIS, ModelOptions
from explain_audit.providers import apis, checkpoint, local
from explain_audit.providers.keys import address_of
from explain_audit.providers.replies import Backend

_BACKENDS = {
    "openai": apis.openai_backend,
    "anthropic": apis.anthropic_backend,
    "transformers": checkpoint.transformers_backend,
    "python": local.python_backend,
}


def connect(options: ModelOptions) -> AbstractContextManager[Backend]:
    return _BACKENDS[options.backend](options)


def identity_of(options: ModelOptions) -> list[Any] | None:
    """All that a reply depends on besides the prompt, or None if that cannot be known.

    A function may depend on anything, so it has an identity only if the user gives it a version.
    """
    model: list[Any]
    if options.backend in APIS:
        model = [options.model, address_of(options)]
    elif options.backend == "transformers":
        model = [checkpoint.checkpoint_identity(str(options.model))]
    elif options.version is not None:
        model = [local.function_identity(options)]
    else:
        return None
    settings = [options.system, options.temperature, options.limit, options.extra_body]
    return [options.backend, *model, options.version, *settings]
