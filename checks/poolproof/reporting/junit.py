"""JUnit XML output, with one test case for each item."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from poolproof.reporting.audit_summary import AuditSummary, ItemKind, ItemResult
from poolproof.reporting.text import sanitize_text

COUNTED_ELEMENTS = {
    "tests": "testcase",
    "failures": "testcase/failure",
    "errors": "testcase/error",
    "skipped": "testcase/skipped",
}


def format_junit_xml(summary: AuditSummary) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="poolproof", time=f"{summary.seconds:.3f}")
    suite.extend([_build_test_case(item_result) for item_result in summary.item_results])
    if summary.minimum_count_error:
        test_case = SubElement(suite, "testcase", classname="poolproof", name="min-checked")
        SubElement(test_case, "failure", message=summary.minimum_count_error)
    for attribute, path in COUNTED_ELEMENTS.items():
        suite.set(attribute, str(len(suite.findall(path))))
    indent(root)
    return tostring(root, encoding="unicode", xml_declaration=False)


def _build_test_case(item_result: ItemResult) -> Element:
    item, result = item_result.item, item_result.result
    attributes = {"classname": item.file, "name": item.id, "file": item.file, "line": str(item.line)}
    test_case = Element("testcase", {key: sanitize_text(value) for key, value in attributes.items()})
    test_case.set("time", f"{result.seconds:.3f}")
    properties = SubElement(test_case, "properties")
    values = {"verdict": result.verdict, "kind": item_result.kind, "citation": item_result.citation}
    for name, value in values.items():
        if value:
            SubElement(properties, "property", name=name, value=sanitize_text(value))
    if item_result.is_expected_failure:
        skipped = SubElement(
            test_case, "skipped", type="pytest.xfail", message=sanitize_text(item_result.xfail)
        )
        skipped.text = item_result.format_details()
    elif tag := _get_status_tag(item_result):
        message = sanitize_text(item_result.xfail_message or f"{result.verdict}: {result.reason}")
        SubElement(test_case, tag, message=message).text = item_result.format_details()
    elif item_result.kind is ItemKind.COUNTEREXAMPLE:
        SubElement(test_case, "system-out").text = item_result.format_details()
    return test_case


def _get_status_tag(item_result: ItemResult) -> str | None:
    if item_result.result.reason_code.is_error:
        return "error"
    if item_result.is_failure:
        return "failure"
    return None if item_result.result.verdict.holds else "skipped"
