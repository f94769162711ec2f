"""Split LaTeX into lexemes, and expand the macros that a document defines, with a pushback stack."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.limits import MAX_FORMULA_LEXEMES, MAX_MACRO_EXPANSIONS
from poolproof.latex.parsing.token_table import UNICODE_SPELLINGS

LEXEME = re.compile(r"\\[a-zA-Z]+|\\.|#\d|\s+|[⁰¹²³⁴-⁹⁺⁻ⁿ]+|[₀-₉ᵢⱼₖₙ]+|.", re.DOTALL)
REPLACEMENT_CHARACTER = "\ufffd"
MAX_FORMULA_CHARACTERS = 10 * MAX_FORMULA_LEXEMES
LENGTH_MESSAGE = f"the formula is longer than {MAX_FORMULA_LEXEMES} symbols"


class Lexeme(NamedTuple):
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Macro:
    parameter_count: int
    default_argument: str | None
    body: str
    terminator: str = ""
    r"""The command that ends the last argument, as in `\def\be#1\ee{...}`."""
    is_primitive: bool = False
    r"""Whether `body` is a built-in command saved by `\let`, which later definitions do not change."""
    is_paired_delimiter: bool = False
    """Whether a call may have a star or a size, which do not change its meaning."""
    error_message: str = ""
    """Why it cannot be expanded."""


def split_lexemes(text: str) -> list[Lexeme]:
    lexemes = []
    for match in LEXEME.finditer(text):
        pieces = [" "] if match.group().isspace() else _convert_to_ascii(match.group())
        lexemes += [Lexeme(piece, *match.span()) for piece in pieces]
    return lexemes


def _convert_to_ascii(text: str) -> list[str]:
    if text.isascii():
        return [text]
    normalized = text if text in UNICODE_SPELLINGS else unicodedata.normalize("NFKC", text)
    spellings = [UNICODE_SPELLINGS.get(character, character) for character in normalized]
    decomposition = unicodedata.decomposition(text[0])
    if decomposition.startswith(("<super>", "<sub>")):
        return ["^" if decomposition.startswith("<super>") else "_", "{", *spellings, "}"]
    if decomposition.startswith("<fraction>"):
        return [text]
    return [piece for spelling in spellings for piece in LEXEME.findall(spelling)]


def expand_macros(text: str, macros: Mapping[str, Macro]) -> list[Lexeme]:
    if len(text) > MAX_FORMULA_CHARACTERS:
        raise LimitExceededError(LENGTH_MESSAGE)
    stack, output, expansion_count = split_lexemes(text)[::-1], list[Lexeme](), 0
    while stack:
        if len(stack) + len(output) > MAX_FORMULA_LEXEMES:
            raise LimitExceededError(LENGTH_MESSAGE)
        lexeme = stack.pop()
        if REPLACEMENT_CHARACTER in lexeme.text:
            raise UnsupportedNotationError("the formula has bytes that are not UTF-8. Save the file as UTF-8")
        macro = macros.get(lexeme.text)
        if macro is None or macro.is_primitive:
            output.append(lexeme._replace(text=macro.body) if macro else lexeme)
            continue
        if macro.error_message:
            raise UnsupportedNotationError(f"{lexeme.text} {macro.error_message}")
        expansion_count += 1
        if expansion_count > MAX_MACRO_EXPANSIONS:
            raise LimitExceededError(f"{lexeme.text} takes more than {MAX_MACRO_EXPANSIONS} macro expansions")
        stack += reversed(list(_expand_call(lexeme, macro, stack)))
    return output


def _expand_call(call: Lexeme, macro: Macro, stack: list[Lexeme]) -> Iterator[Lexeme]:
    """Pop the arguments from `stack` and yield the body. Each lexeme has the source span of the call."""
    arguments = []
    if macro.is_paired_delimiter and stack and stack[-1].text in ("*", "["):
        pop_argument(stack, "[", "]")
    if macro.default_argument is not None:
        if next((lexeme.text for lexeme in reversed(stack) if lexeme.text != " "), "") == "[":
            _pop_spaces(stack)
        is_given = bool(stack) and stack[-1].text == "["
        arguments.append(pop_argument(stack, "[", "]") if is_given else split_lexemes(macro.default_argument))
    while len(arguments) < macro.parameter_count:
        is_delimited = macro.terminator and len(arguments) == macro.parameter_count - 1
        arguments.append(_pop_until(stack, macro.terminator) if is_delimited else pop_argument(stack))
    argument_ends = [argument[-1].end + 1 for argument in arguments if argument]
    end = stack[-1].start if stack else max(argument_ends, default=0)
    substitutions = {f"#{number}": argument for number, argument in enumerate(arguments, start=1)}
    for body_lexeme in split_lexemes(macro.body):
        for lexeme in substitutions.get(body_lexeme.text, [body_lexeme]):
            yield Lexeme(lexeme.text, call.start, max(end, call.end))


def pop_argument(stack: list[Lexeme], opener: str = "{", closer: str = "}") -> list[Lexeme]:
    """Pop one TeX argument from `stack`, whose top is the next lexeme. The delimiters are dropped."""
    _pop_spaces(stack)
    if stack and stack[-1].text != opener:
        return [stack.pop()]
    lexemes, depth = [], 0
    while stack:
        lexemes.append(stack.pop())
        depth += (lexemes[-1].text == opener) - (lexemes[-1].text == closer)
        if not depth:
            return lexemes[1:-1]
    raise UnsupportedNotationError(f"a command lacks its argument or a closing {closer}")


def _pop_spaces(stack: list[Lexeme]) -> None:
    while stack and stack[-1].text == " ":
        stack.pop()


def _pop_until(stack: list[Lexeme], terminator: str) -> list[Lexeme]:
    lexemes = list[Lexeme]()
    while stack:
        if (lexeme := stack.pop()).text == terminator:
            return lexemes
        lexemes.append(lexeme)
    raise UnsupportedNotationError(f"a command lacks its closing {terminator}")
