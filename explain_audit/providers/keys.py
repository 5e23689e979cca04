"""Decides where a provider's client connects, and which key it may take there.

A provider's own key goes only to that provider. Any other address gets a key only if the user
names one with `api_key_env`.
"""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from explain_audit.core.errors import InputError
from explain_audit.options.collection import Address, ModelOptions
from explain_audit.options.validation import parse_option, within

_OPENAI_REGIONS = ("us", "eu", "ae", "au", "in", "jp")
_OWN_HOSTS = {
    "openai": {"api.openai.com", *(f"{region}.api.openai.com" for region in _OPENAI_REGIONS)},
    "anthropic": {"api.anthropic.com"},
}
_OWN_VARIABLES = {"openai": "OPENAI_API_KEY", "anthropic": "ANTHROPIC_API_KEY"}
_HOW_TO_NAME = (
    "If it needs one, put the key in an environment variable, and name that with --api-key-env "
    "VAR, or for a judge with --judge-options api_key_env=VAR. A plan file cannot name it."
)


@dataclass(frozen=True)
class Key:
    """A key, and the environment variable that holds it. Both are empty if none is sent."""

    variable: str = ""
    secret: str = field(default="", repr=False)

    @property
    def description(self) -> str:
        return f"the key in {self.variable}" if self.variable else "no key"

    @property
    def remedy(self) -> str:
        """What to do if the endpoint does not accept this."""
        if self.variable:
            return f"Check {self.description}."
        return f"No key was sent, as the address is not the provider's own. {_HOW_TO_NAME}"

    def hidden_in(self, text: str) -> str:
        # A short key is a placeholder such as "none", and may well be a word of the reply.
        return text.replace(self.secret, "[key]") if len(self.secret) >= 8 else text


def address_of(options: ModelOptions) -> str:
    """The address that an API back end calls. A client is never left to choose its own."""
    if options.base_url:
        return options.base_url
    if options.backend == "openai":
        raise InputError("Name the endpoint with --base-url; there is no default address.")
    # Whoever sets this variable routes their texts through a gateway, and we must not bypass it.
    address = os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"
    with within("In ANTHROPIC_BASE_URL"):
        return parse_option("base_url", Address, address)


def is_providers_own(backend: str, address: str) -> bool:
    """Whether the address is exactly one of the provider's hosts, over HTTPS.

    >>> is_providers_own("openai", "https://api.openai.com/v1")
    True
    >>> is_providers_own("openai", "https://api.openai.com@example.org/v1")
    False
    """
    parts = urlsplit(address)
    host = parts.netloc.lower().removesuffix(":443")
    return parts.scheme == "https" and host in _OWN_HOSTS[backend]


def key_for(options: ModelOptions) -> Key:
    """The key that the user named; or else the provider's own, at the provider's own address."""
    if options.api_key_env:
        variable = options.api_key_env
    elif is_providers_own(options.backend, address_of(options)):
        variable = _OWN_VARIABLES[options.backend]
    else:
        return Key()
    secret = os.environ.get(variable, "").strip()
    if not secret:
        # An unset name is not echoed: it may be the key itself, given by mistake.
        name = "that 'api_key_env' names" if options.api_key_env else variable
        raise InputError(f"The environment variable {name} is not set. Put the key in it.")
    if not (secret.isascii() and secret.isprintable()):
        raise InputError(f"{variable} holds characters that no key has. Set it again.")
    return Key(variable, secret)
