"""Conversion of LaTeX to MathML, with an allowlist sanitizer.

latex2mathml preserves markup inside \\text and the URL of \\href, so its tree is never embedded directly:
only the allowed elements and attributes are copied.
"""

import re
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from poolproof.reporting.text import sanitize_text

MAX_LATEX_LENGTH = 100_000
TOKEN_TAGS = {"mi", "mn", "mo", "mtext"}
CONTAINER_TAGS = {"mrow", "mstyle", "mpadded", "mspace", "msqrt", "mtable", "mtr", "mtd"}
TAG_ARITIES = {
    "mfrac": 2,
    "mroot": 2,
    "msub": 2,
    "msup": 2,
    "munder": 2,
    "mover": 2,
    "msubsup": 3,
    "munderover": 3,
}
ATTRIBUTE_PATTERNS = {
    "accent": "true|false",
    "columnalign": "left|right",
    "form": "prefix|infix|postfix",
    "linethickness": "0",
    "mathvariant": "[a-z-]+",
    "maxsize": r"\d(\.\d+)?em",
    "minsize": r"\d(\.\d+)?em",
    "stretchy": "true|false",
    "width": r"\d(\.\d+)?em",
}
MACRO_DEFINITION = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")
CHARACTER_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{4,5});")
UNARY_MINUS_PREDECESSORS = ("=", "<", ">", "≤", "≥", "→", "(", ",")


class TypesettingError(Exception):
    """The LaTeX has no faithful MathML rendering. The caller shows its source instead."""


def convert_latex(latex: str) -> list[Element]:
    """Return the sanitized top-level MathML elements of `latex`, from left to right."""
    if len(latex) > MAX_LATEX_LENGTH or MACRO_DEFINITION.search(latex):
        raise TypesettingError(f"the source defines a macro or exceeds {MAX_LATEX_LENGTH} characters")
    try:
        root = convert_to_element(latex, display="block")[0]
    except Exception as error:  # The exceptions of latex2mathml have no common base class.
        raise TypesettingError("latex2mathml rejected the source") from error
    try:
        return list(_sanitize_element(root, is_root=True))
    except RecursionError as error:
        raise TypesettingError("the formula is nested too deeply") from error


def serialize_elements(elements: list[Element], is_display: bool = True) -> Markup:
    root = Element("math", {"displaystyle": "true"} if is_display else {})
    root.extend(elements)
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))


def render_inline_math(latex: str) -> Markup:
    try:
        return serialize_elements(convert_latex(latex), is_display=False)
    except TypesettingError:
        return Markup("<code>{}</code>").format(sanitize_text(latex))


def _sanitize_element(element: Element, is_root: bool = False) -> Element:
    text = sanitize_text(CHARACTER_REFERENCE.sub(_decode_reference, element.text or ""))
    if element.tag == "mi" and re.match(r"\\.|&", text):
        raise TypesettingError(f"unknown command {text}")
    if element.tag not in TOKEN_TAGS | CONTAINER_TAGS and TAG_ARITIES.get(element.tag) != len(element):
        raise TypesettingError(f"element {element.tag} with {len(element)} children is not allowed")
    if element.tag == "mrow" and len(element) == 1 and element[0].tag != "mo" and not is_root:
        return _sanitize_element(element[0])
    attributes = {
        name: value
        for name, value in element.attrib.items()
        if name in ATTRIBUTE_PATTERNS and re.fullmatch(ATTRIBUTE_PATTERNS[name], value)
    }
    is_limit = element.tag == "msub" and element[0].text == "lim"
    copy = Element("munder" if is_limit else element.tag, attributes)
    if element.tag in ("mi", "mo") and len(text) > 1 and text.isalpha():
        copy.set("class", "word")
    copy.text = text
    copy.extend(map(_sanitize_element, element))
    _fix_operator_spacing(copy)
    return copy


def _decode_reference(match: re.Match[str]) -> str:
    return chr(int(match[1], 16))


def _fix_operator_spacing(element: Element) -> None:
    """Browsers pad every `mo` element, and space a minus sign inside a row as a binary operator."""
    if element.tag == "mo" and element.text in ("∞", "/"):
        element.tag, element.attrib = "mi", {"mathvariant": "normal"}
    if element.tag == "mi" and element.text == "~":
        element.tag, element.text, element.attrib = "mo", "∼", {"form": "infix"}
    if element.tag == "mrow":
        for previous, current in pairwise(element):
            if current.text == "−" and previous.text in UNARY_MINUS_PREDECESSORS:
                current.set("form", "prefix")
