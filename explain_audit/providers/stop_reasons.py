"""What each provider's reasons for stopping say of a reply's status."""

import re
from typing import Any

#: Spelled in lower case, with nothing between the words: `endTurn` and `END_TURN` are `endturn`.
_STOP_REASONS = {
    "ok": "stop stopped endturn endofturn stopsequence stopword word eos eostoken endoftext end "
    "complete completed finished done success ok normal toolcalls toolcall tooluse functioncall "
    "none null nan na finish stopcriteriamet",
    "truncated": "length maxtokens maxoutputtokens maxcompletiontokens maxnewtokens maxlength "
    "modellength modelcontextwindowexceeded contextlengthexceeded tokenlimit limit errorlimit "
    "maxmessages reasoningdeadlineexceeded pauseturn incomplete truncated",
    "refused": "refusal refused contentfilter contentfiltered safety prohibitedcontent blocklist "
    "blocked guardrailintervened recitation spii errortoxic modelarmor jailbreak imagesafety "
    "imageprohibitedcontent imagerecitation language sensitive intervened",
    "error": "error failed abort aborted cancelled canceled usercancel timeout servertimeout "
    "timelimit servererror networkerror insufficientsystemresource schemaenforcementfailed "
    "malformedfunctioncall malformedtooluse malformedmodeloutput malformedresponse "
    "unexpectedtoolcall toomanytoolcalls missingthoughtsignature load unload",
}
_BY_REASON = {reason: status for status, text in _STOP_REASONS.items() for reason in text.split()}
#: A reason may come with its enum's name or with a detail: `FinishReason.STOP`, `error: busy`.
_REASON = re.compile(r"<?(?:\w*reason\.)?([^:]*)")


def known_stop_status(reason: Any) -> str | None:
    """The status that a finish or stop reason implies, or None if the reason is not known.

    >>> [known_stop_status(r) for r in ("endTurn", "content_filter: SPII", "", "OTHER")]
    ['ok', 'refused', 'ok', None]
    """
    named = _REASON.match(str(reason or "").lower())[1]  # type: ignore[index]
    key = re.sub(r"[\W_]+", "", named).removeprefix("finishreason")
    return _BY_REASON.get(key) if key else "ok"


def stop_status(reason: Any) -> str:
    """The status that a finish or stop reason implies. One that is not known marks nothing.

    >>> stop_status("MAX_TOKENS"), stop_status("end_turn"), stop_status(None)
    ('truncated', 'ok', 'ok')
    """
    return known_stop_status(reason) or "ok"
