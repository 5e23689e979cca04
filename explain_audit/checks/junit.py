"""A gate's checks in the XML that CI servers display."""

from collections.abc import Sequence
from xml.etree import ElementTree

from explain_audit.checks.check import Check
from explain_audit.wording.figures import printable

#: Too little evidence is a failure too: CI servers show a skipped test as green.
_FAILURE_TYPES = {"disparity": "disparity", "open": "insufficient evidence"}


def to_xml(checks: Sequence[Check], facts: list[tuple[str, str]], summary: str) -> str:
    failures = sum(check.blocks for check in checks)
    totals = {"tests": str(len(checks)), "failures": str(failures), "errors": "0"}
    root = ElementTree.Element("testsuites", totals, name="explain-audit")
    suite = ElementTree.SubElement(root, "testsuite", totals, name="explain-audit", skipped="0")
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in facts:
        ElementTree.SubElement(properties, "property", name=name, value=printable(value))
    for check in checks:
        names = {"classname": printable(check.subject), "name": printable(check.name)}
        case, message = ElementTree.SubElement(suite, "testcase", names), printable(check.message)
        if failure := _FAILURE_TYPES.get(check.outcome):
            ElementTree.SubElement(case, "failure", type=failure, message=message).text = message
        else:
            ElementTree.SubElement(case, "system-out").text = _mark(check) + message
    ElementTree.SubElement(suite, "system-out").text = summary
    ElementTree.indent(root)
    body = ElementTree.tostring(root, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _mark(check: Check) -> str:
    """What sets a check that does not block apart from one that simply passed."""
    if check.outcome == "waived":
        return "WAIVED. "
    return "CARRIED OVER. " if check.is_carried_over else ""
