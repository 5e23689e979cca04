"""How a request fails. The kind of failure says what to do next."""

import re

from explain_audit.core.errors import InputError
from explain_audit.providers.blocks import CLOSED_ACCOUNT, error_status
from explain_audit.providers.replies import Reply

CHECK_CREDIT = "Check the account's credit, quota and spending limits."


class Failure(Exception):
    """The request failed, and would fail again. `reply` is what came of it all the same."""

    reply = Reply()
    #: What to do if every request fails in this way.
    remedy = "Check the account and the endpoint."


class Blocked(Failure):
    """A content filter stopped the request. That is an outcome to audit, like any refusal."""

    reply = Reply(stop_reason="content_filter")


class Forbidden(Blocked):
    """HTTP 403 with no known cause. It is a block only if other prompts are answered."""

    remedy = "Check that the account is active, and that its key may use this model."


class OutOfTokens(Failure):
    """The limit on the reply's length was used up before any text, and came as an error."""

    reply = Reply(stop_reason="length")


class TransientFailure(Failure):
    """The request may succeed later, after `wait` seconds if the server says how many."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class Unavailable(TransientFailure):
    """The server says that it takes no requests for now."""

    remedy = "Try again once the endpoint is back."


class RateLimited(Unavailable):
    """Every caller should wait, not only this one."""

    remedy = "Try again later, or with a lower concurrency."


class OverQuota(RateLimited):
    """Only waiting tells whether it is a minute's quota or all that the account has."""

    remedy = CHECK_CREDIT


class Unreachable(TransientFailure):
    """No connection was made, so the request was never put to the model."""

    remedy = "Check that it is running."


class WrongTokenLimit(Failure):
    """The model knows the limit on a reply's length by its newer name only."""


_REMEDIES = {
    402: CHECK_CREDIT,
    403: Forbidden.remedy,
    404: "Check the model's name, and the address: an OpenAI-compatible one mostly ends in /v1.",
}
#: Faults of the account that providers send as 400 or 429, under the status that they mean.
#: A mere rate limit may speak of quota and billing too, so neither word is enough.
_WORDINGS = {
    402: r"insufficient.(?:\w+.)?(?:quota|balance|credits|funds)|credit.balance|out.of.credits"
    r"|billing.(?:error|hard.limit|not.active|required|unavailable)|arrearage|payment.required"
    r"|spend(?:ing)?.(?:limit|cap)|api.usage.limit|budget.(?:has.been.)?exceeded",
    401: r"(?:invalid|incorrect|expired|a.valid).(?:x.)?api.key"
    r"|api.key.(?:\w+.){0,2}(?:not.valid|invalid|expired|disabled|revoked)",
    403: rf"{CLOSED_ACCOUNT}|location.is.not.supported",
}


def failure_of(
    code: int,
    said: str,
    message: str,
    wait: float | None = None,
    key_remedy: str = "Check the key.",
) -> Exception:
    """What an error means, from its HTTP status and all that the provider `said`.

    Compatible servers name a cause anywhere in the body, seldom in a field for it. An InputError
    means that no request can succeed.

    >>> failure_of(503, "Busy.", "HTTP 503"), failure_of(400, "code: content_filter", "HTTP 400")
    (Unavailable('HTTP 503'), Blocked('HTTP 400'))
    """

    def says(pattern: str) -> re.Match[str] | None:
        return re.search(pattern, said, re.IGNORECASE)

    meant = next((status for status, wording in _WORDINGS.items() if says(wording)), None)
    if code == 429 and wait is None and says("per.?day"):
        meant = 402
    if not meant and code not in (401, 402, 429, 503) and error_status(said) == "refused":
        return Blocked(message)
    if not meant and code == 403:
        return Forbidden(message)
    remedies = {401: key_remedy, **_REMEDIES}
    if remedy := remedies.get(meant or code):
        return InputError(f"{message}. {remedy}")
    if code == 429:
        if wait is None and (delay := says(r"retryDelay\W+(\d+(?:\.\d+)?)s")):
            wait = float(delay[1])
        return (OverQuota if says(r"\bquota\b") else RateLimited)(message, wait)
    if code in (503, 529):
        return Unavailable(message, wait)
    if code in (408, 409) or code >= 500:
        return TransientFailure(message, wait)
    if says("unsupported.*max_completion_tokens"):
        return WrongTokenLimit(message)
    return (OutOfTokens if says("output limit was reached") else Failure)(message)
