"""Text utilities for every output format."""

import re

UNSAFE_CHARACTERS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
"""Control characters, bidirectional overrides, and the code points that XML forbids."""
ASCII_SUBSTITUTES = {
    "∈": "in",
    "ℕ": "N",
    "ℤ": "Z",
    "ℝ": "R",
    "×": "x",
    "≤": "<=",
    "≥": ">=",
    "∞": "oo",
    "…": "~",
}


def sanitize_text(text: str) -> str:
    """Replace the characters that could control a terminal or invalidate XML with U+FFFD."""
    return UNSAFE_CHARACTERS.sub("\ufffd", text)


def format_line(text: str, max_width: int | None = None) -> str:
    """Sanitize `text`, collapse its whitespace, and truncate it to `max_width` characters."""
    line = sanitize_text(" ".join(text.split()))
    return line if max_width is None or len(line) <= max_width else line[: max_width - 1] + "…"


def format_count(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def escape_unencodable(text: str, encoding: str) -> str:
    """Replace each character that `encoding` lacks with its ASCII substitute or a backslash escape."""
    substitutes = {
        ord(character): substitute
        for character, substitute in ASCII_SUBSTITUTES.items()
        if not character.encode(encoding, "ignore")
    }
    return text.translate(substitutes).encode(encoding, "backslashreplace").decode(encoding)
