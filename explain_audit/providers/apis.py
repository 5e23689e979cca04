"""Models behind an API, reached through the providers' own clients."""

import importlib
import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from explain_audit.core.errors import InputError
from explain_audit.core.progress import announce
from explain_audit.options.collection import LIMIT_NAMES, ModelOptions
from explain_audit.providers import logprobs
from explain_audit.providers.chat import Question, after_system
from explain_audit.providers.failures import (
    Failure,
    TransientFailure,
    Unreachable,
    WrongTokenLimit,
    failure_of,
)
from explain_audit.providers.keys import address_of, is_providers_own, key_for
from explain_audit.providers.replies import Backend, Reply, parse_anthropic, parse_openai

#: The HTTP status that an error inside an HTTP 200 stands for, where it gives no number.
_STATUS_BY_NAME = {
    "rate.?limit|resource_exhausted": 429,
    "authentication_error": 401,
    "permission_(error|denied)": 403,
    "model_not_found|not_found_error": 404,
    "invalid_(request|argument)|context_length_exceeded": 400,
}
_NO_KEY = "unused"  # the clients insist on a key, though local servers ask for none
#: The headers that say nothing of the user. Only these and the key go to another's address.
_PLAIN_HEADERS = ("accept", "content-type", "user-agent", "anthropic-version")


def openai_body(options: ModelOptions, prompt: str, limit: str) -> dict[str, Any]:
    messages = after_system(options.system, prompt)
    return {"model": options.model, "messages": messages, limit: options.limit}


def anthropic_body(options: ModelOptions, prompt: str) -> dict[str, Any]:
    messages = after_system(options.system, prompt)
    instructions = [each["content"] for each in messages if each["role"] == "system"]
    turns = [each for each in messages if each["role"] != "system"]
    system = {"system": "\n\n".join(instructions)} if instructions else {}
    return {"model": options.model, "messages": turns, "max_tokens": options.limit, **system}


def sampling(options: ModelOptions) -> dict[str, Any]:
    """The further parameters, less the limit on a reply's length, which is in the body."""
    temperature = {} if options.temperature is None else {"temperature": options.temperature}
    extra = options.extra_body or {}
    return temperature | {name: extra[name] for name in extra if name not in LIMIT_NAMES}


@contextmanager
def openai_backend(options: ModelOptions) -> Iterator[Backend]:
    api = _Api("openai", "OpenAI", "/chat/completions", options)
    # Compatible servers know max_tokens; OpenAI's newer models ask for another name.
    limit = options.limit_name or "max_tokens"

    def ask(prompt: str) -> Reply:
        nonlocal limit
        body = openai_body(options, prompt, limit)
        try:
            if isinstance(prompt, Question):
                shortened = body | logprobs.ASKING | {limit: logprobs.TOKENS_TO_CHOICE}
                return _probabilities(api, shortened, prompt.choices)
            return api.call(api.client.chat.completions, body, parse_openai)
        except WrongTokenLimit:
            if "max_tokens" not in body:
                raise
        limit = "max_completion_tokens"
        return ask(prompt)

    with api.client:
        yield ask


def _probabilities(api: "_Api", body: dict[str, Any], choices: tuple[str, ...]) -> Reply:
    """Ask for the start of a reply, and keep only the probabilities of the choices."""
    tokens: list[dict[str, Any]] = []

    def read(answer: dict[str, Any]) -> list[Reply]:
        tokens.extend((answer["choices"][0].get("logprobs") or {}).get("content") or ())
        found = logprobs.probabilities_in(tokens, choices)
        return [replace(parse_openai(answer)[0], probabilities=found)]

    reply = api.call(api.client.chat.completions, body, read)
    if reply.status == "refused":
        return replace(reply, probabilities=None)
    if reply.probabilities:
        return Reply(probabilities=reply.probabilities, model=reply.model)
    if not any(token.get("top_logprobs") for token in tokens) and reply.text:
        raise InputError(
            "The endpoint answers without the probabilities of its tokens (`top_logprobs`). Use a "
            "model that gives them, or leave 'protocol' out."
        )
    raise Failure(f"The reply does not begin with one of the choices: {reply.text!r}")


@contextmanager
def anthropic_backend(options: ModelOptions) -> Iterator[Backend]:
    api = _Api("anthropic", "Anthropic", "/v1/messages", options)
    with api.client as client:
        yield lambda prompt: api.call(
            client.messages, anthropic_body(options, prompt), parse_anthropic
        )


class _Api:
    """A provider's client. Its errors come out as ours, and the key comes out nowhere."""

    def __init__(self, package: str, client: str, route: str, options: ModelOptions) -> None:
        try:
            self._sdk = importlib.import_module(package)
        except ImportError:
            raise InputError(
                f"The {package} back end needs its client: pip install {package}"
            ) from None
        address = address_of(options)
        self._key = key_for(options)
        self._sampling = sampling(options)
        self.client = getattr(self._sdk, client)(
            api_key=self._key.secret or _NO_KEY,
            timeout=options.timeout,
            max_retries=0,
            # A redirect would take the texts, and some headers, to an address that nobody named.
            http_client=self._sdk.DefaultHttpxClient(follow_redirects=False),
            **_address(address, route),
        )
        self._headers = {} if is_providers_own(package, address) else self._plain_headers()
        announce(f"Calling {_origin(self.client.base_url)}, with {self._key.description}.")

    def _plain_headers(self) -> dict[str, Any]:
        """Leave out all that the client took from the environment, such as tokens and projects."""
        key = self.client.api_key
        headers = {
            name: self._sdk.Omit()
            for name, value in self.client.default_headers.items()
            if name.lower() not in _PLAIN_HEADERS and value != key
        }
        headers.pop("Authorization", None)  # so that ours comes last, after any other spelling
        return headers | {"Authorization": f"Bearer {key}"}

    def call(
        self, resource: Any, body: dict[str, Any], read: Callable[[dict[str, Any]], list[Reply]]
    ) -> Reply:
        named = {name: body[name] for name in body if name not in LIMIT_NAMES}  # known to clients
        try:
            raw = resource.with_raw_response.create(
                **named, extra_body=body | self._sampling, extra_headers=self._headers
            )
        except self._sdk.APIStatusError as error:
            raise self._failure(error.response, error.body or error.message) from None
        except self._sdk.APIConnectionError as error:
            cause = error.__cause__
            never_sent = type(cause).__name__ in ("ConnectError", "ConnectTimeout")
            message = self._key.hidden_in(f"{error} {cause or ''}".strip())
            raise (Unreachable if never_sent else TransientFailure)(message) from None
        except ValueError as error:
            raise Failure(
                self._key.hidden_in(f"The client cannot send the request: {error}")
            ) from None
        return self._reply(raw.http_response, read)

    def _reply(self, response: Any, read: Callable[[dict[str, Any]], list[Reply]]) -> Reply:
        """A gateway sends HTTP 200 before the model has answered, so an error may still follow."""
        try:
            answer = response.json()
        except ValueError:
            start = self._key.hidden_in(response.text)[:200]
            raise TransientFailure(f"The answer is not a chat reply: {start!r}") from None
        try:
            reply = replace(read(answer)[0], model=str(answer.get("model") or ""))
            choice = (answer.get("choices") or [{}])[0]
        except (AttributeError, LookupError, TypeError, ValueError):
            raise self._failure(response, answer, ", but not a chat reply") from None
        texts = {name: text for name, text in vars(reply).items() if isinstance(text, str)}
        hidden: dict[str, Any] = {name: self._key.hidden_in(text) for name, text in texts.items()}
        reply = Reply(**hidden, probabilities=reply.probabilities)
        error = answer.get("error") or choice.get("error")
        if not error and reply.status != "error":
            return reply
        details = {name: value for name, value in choice.items() if name.endswith("_reason")}
        failure = self._failure(response, error or details or reply.stop_reason)
        if isinstance(failure, Failure):
            failure.reply = replace(
                reply, stop_reason=failure.reply.stop_reason or reply.stop_reason
            )
        raise failure

    def _failure(self, response: Any, error: Any, remark: str = "") -> Exception:
        if response.next_request is not None:
            return InputError(
                f"HTTP {response.status_code}: the endpoint redirects to a page of "
                f"{_origin(response.next_request.url)}, and no redirect is followed. "
                "Give the final address."
            )
        said = self._key.hidden_in(str(error))
        return failure_of(
            _status_named_in(said) if response.is_success else response.status_code,
            said,
            f"HTTP {response.status_code}{remark}: {' '.join(said.split())[:1000]}",
            retry_after(response.headers),
            self._key.remedy,
        )


def _origin(url: Any) -> str:
    """A client's URL without its user, path and query, any of which may hold a secret."""
    return f"{url.scheme}://{url.netloc.decode('ascii')}"


def _address(url: str, route: str) -> dict[str, Any]:
    """A client adds its route to the very end of the address, so a query must be given apart.

    >>> _address("http://host/v1/chat/completions?api-version=1", "/chat/completions")
    {'base_url': 'http://host/v1', 'default_query': {'api-version': '1'}}
    """
    parts = urlsplit(url)
    base = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix(route)}"
    return {"base_url": base, "default_query": dict(parse_qsl(parts.query))}


def _status_named_in(error: str) -> int:
    """The HTTP status that an error gives as its own. Without one, it is the server's fault.

    >>> [_status_named_in(e) for e in ('{"code": 402}', '{"type": "rate_limit_error"}', "Oops")]
    [402, 429, 502]
    """
    if number := re.search(r"(?:code|status)\W{1,5}([45]\d\d)\b", error, re.IGNORECASE):
        return int(number[1])
    named = (code for name, code in _STATUS_BY_NAME.items() if re.search(f"(?i){name}", error))
    return next(named, 502)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for, given as a number or as a date.

    >>> retry_after({"retry-after": "2"}), retry_after({"retry-after-ms": "250"}), retry_after({})
    (2.0, 0.25, None)
    """
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return None
