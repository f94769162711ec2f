"""Convert lexemes to tokens, discarding spacing, sizes, fonts and labels."""

import re

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing import token_table as table
from poolproof.latex.parsing.cases import CASES_ENVIRONMENTS, convert_cases
from poolproof.latex.parsing.macros import Lexeme, pop_argument
from poolproof.latex.parsing.tokens import SCRIPT_KINDS, RelationOperator, Token, TokenKind

# A shorter run of letters, or one without a vowel, is a product such as `npq`.
UNMARKED_WORD = re.compile(r"[A-Z]{3,}|[A-Z][a-z]{2,}|Pr|(?=.*[aeiou])[a-z]{5,}")
ROW_SPACING = re.compile(r"\[-?[\d.]+[a-z]{2}")
DIGRAPHS = {
    ":=": RelationOperator.EQUAL,
    "=:": RelationOperator.EQUAL,
    "==": RelationOperator.EQUAL,
    "<=": RelationOperator.AT_MOST,
    ">=": RelationOperator.AT_LEAST,
}
type TokenValues = list[tuple[TokenKind, str]]


def tokenize_lexemes(lexemes: list[Lexeme]) -> list[Token]:
    stack, tokens = lexemes[::-1], list[Token]()
    while stack:
        first = stack.pop()
        stack_size = len(stack)
        for kind, text in _read_tokens(first, stack, tokens):
            end = first.end
            if len(stack) < stack_size:
                end = max(end, stack[-1].start if stack else lexemes[-1].end)
            tokens.append(Token(kind, text, first.start, end))
        if first.text == r"\left" and len(stack) == stack_size and stack:
            stack[-1] = stack[-1]._replace(start=first.start)
    return tokens


def _read_tokens(first: Lexeme, stack: list[Lexeme], previous: list[Token]) -> TokenValues:
    text = first.text
    if text in table.SPACING:
        return []
    if text.isascii() and text.isalnum():
        if _is_single_character_argument(previous):
            return [(TokenKind.NUMBER if text.isdigit() else TokenKind.LETTER, text)]
        return _read_number(text, stack) if text.isdigit() else _read_letters(text, stack)
    if operator := DIGRAPHS.get(text + _peek_text(stack)):
        stack.pop()
        return [(TokenKind.RELATION, operator)]
    if text == "." and _peek_text(stack, count=2) == "..":
        del stack[-2:]
        return [table.TOKENS[r"\dots"]]
    if text == "." and _peek_text(stack).isdecimal():
        return _read_number("0.", stack)
    if text == "{" and (command := table.FONT_SWITCHES.get(_peek_text(stack))):
        stack[-1] = first
        return [table.TOKENS[command]] if command in table.TOKENS else _read_styled_text(command, stack)
    if text == r"\partial" and _peek_text(stack) == "_":
        return _read_subscripted_derivative(first, stack)
    if text == "\\\\" and ROW_SPACING.match(_peek_text(stack, count=8)):
        pop_argument(stack, "[", "]")
    if text in table.TOKENS:
        return [table.TOKENS[text]]
    return _read_command(text, stack)


def _read_command(command: str, stack: list[Lexeme]) -> TokenValues:
    if _peek_text(stack) == "*" and command in (r"\operatorname", r"\tag", r"\hspace"):
        stack.pop()
    if command in table.IGNORED_COMMANDS:
        pop_argument(stack)
    elif command in table.WRAPPER_COMMANDS:
        stack += reversed(pop_argument(stack))
    elif command in (r"\left", r"\right"):
        return _read_delimiter(command == r"\left", stack)
    elif command in (r"\overset", r"\underset", r"\stackrel"):
        return _read_annotated_relation(command, stack)
    elif command in (r"\underbrace", r"\overbrace"):
        content = pop_argument(stack)
        if _peek_text(stack) in ("_", "^"):
            stack.pop()
            pop_argument(stack)
        if content:
            stack += reversed(_wrap_in_braces(content))
    elif command in (r"\begin", r"\end"):
        return _read_environment(command, stack)
    elif command in (*table.MATH_FONT_COMMANDS, *table.TEXT_COMMANDS, *table.ALPHABET_SUFFIXES):
        return _read_styled_text(command, stack)
    elif command == r"\not":
        pop_argument(stack)
        return [(TokenKind.RELATION, RelationOperator.NOT_EQUAL)]
    else:
        return [(TokenKind.UNKNOWN, command)]
    return []


def _peek_text(stack: list[Lexeme], count: int = 1) -> str:
    return _join_lexemes(stack[-count:][::-1])


def _join_lexemes(lexemes: list[Lexeme]) -> str:
    return "".join(lexeme.text for lexeme in lexemes)


def _wrap_in_braces(lexemes: list[Lexeme]) -> list[Lexeme]:
    return [lexemes[0]._replace(text="{"), *lexemes, lexemes[-1]._replace(text="}")]


def _is_single_character_argument(previous: list[Token]) -> bool:
    r"""TeX reads `x^23` as x² 3, and `\frac12` as 1/2."""
    second_last, last = [None, None, *(token.kind for token in previous[-2:])][-2:]
    if last in (*SCRIPT_KINDS, TokenKind.FRACTION, TokenKind.ROOT, TokenKind.ACCENT):
        return True
    return second_last is TokenKind.FRACTION and last is not TokenKind.OPEN


def _read_number(text: str, stack: list[Lexeme]) -> TokenValues:
    while _peek_text(stack).isdecimal() or (
        "." not in text and re.fullmatch(r"\.\d", _peek_text(stack, count=2))
    ):
        text += stack.pop().text
    return [(TokenKind.NUMBER, text)]


def _read_letters(text: str, stack: list[Lexeme]) -> TokenValues:
    while _peek_text(stack).isascii() and _peek_text(stack).isalpha():
        text += stack.pop().text
    if text in table.FUNCTIONS or text == "sqrt":
        return [(TokenKind.FUNCTION, text)]
    if text in table.CONNECTIVES and len(text) > 2:
        return [(TokenKind.TEXT, text)]
    if UNMARKED_WORD.fullmatch(text):
        return [(TokenKind.WORD, text)]
    return [(TokenKind.LETTER, letter) for letter in text]


def _read_subscripted_derivative(partial: Lexeme, stack: list[Lexeme]) -> TokenValues:
    r"""Rewrite `\partial_x` as `\frac{\partial}{\partial x}`."""
    stack.pop()
    variable = pop_argument(stack)
    if _peek_text(stack, count=2).lstrip().startswith("^"):
        return [(TokenKind.UNKNOWN, r"\partial with two scripts")]
    stack += reversed([*_wrap_in_braces([partial]), *_wrap_in_braces([partial, *variable])])
    return [table.TOKENS[r"\frac"]]


def _read_annotated_relation(command: str, stack: list[Lexeme]) -> TokenValues:
    annotation, base = pop_argument(stack), pop_argument(stack)
    if annotation and _join_lexemes(base).strip() == r"\propto":
        stack += reversed([*base, base[-1]._replace(text="_"), *_wrap_in_braces(annotation)])
        return []
    if re.fullmatch(r"[!?]|(\\\w+\{)?[dD]\}?", _join_lexemes(annotation)):
        return [(TokenKind.RELATION, RelationOperator.ANNOTATED_EQUAL)]
    kind, _ = table.TOKENS.get(_join_lexemes(base).strip(), (TokenKind.UNKNOWN, ""))
    if kind is not TokenKind.RELATION:
        return [(TokenKind.UNKNOWN, command)]
    stack += reversed(base)
    return []


def _read_delimiter(is_left: bool, stack: list[Lexeme]) -> TokenValues:
    delimiter = pop_argument(stack)
    match _join_lexemes(delimiter):
        case ".":
            return [(TokenKind.NULL_DELIMITER, "")] if is_left else []
        case "|" | r"\vert":
            return [(TokenKind.OPEN if is_left else TokenKind.CLOSE, "|")]
        case r"\|" | r"\Vert":
            return [(TokenKind.OPEN if is_left else TokenKind.CLOSE, "‖")]
        case "<" | ">":
            return [(TokenKind.OPEN, "⟨") if is_left else (TokenKind.CLOSE, "⟩")]
    stack += reversed(delimiter)
    return []


def _read_environment(command: str, stack: list[Lexeme]) -> TokenValues:
    name = _join_lexemes(pop_argument(stack)).rstrip("*")
    if name in table.MATRIX_ENVIRONMENTS:
        return [(TokenKind.OPEN, "⟦") if command == r"\begin" else (TokenKind.CLOSE, "⟧")]
    if name in table.LAYOUT_ENVIRONMENTS:
        if command == r"\begin" and name in ("alignat", "alignedat"):
            pop_argument(stack)
        return []
    if command == r"\begin" and name in CASES_ENVIRONMENTS and (body := _pop_flat_environment(stack)):
        return convert_cases(tokenize_lexemes(body))
    depth = int(command == r"\begin")
    while stack and depth:
        text = stack.pop().text
        depth += (text == r"\begin") - (text == r"\end")
        if not depth:
            pop_argument(stack)
    return [(TokenKind.UNKNOWN, rf"\begin{{{name}}}")]


def _pop_flat_environment(stack: list[Lexeme]) -> list[Lexeme]:
    """Pop the rest of an environment and return its body, unless it contains another environment."""
    for index in reversed(range(len(stack))):
        if stack[index].text == r"\begin":
            break
        if stack[index].text == r"\end":
            body = stack[:index:-1]
            del stack[index:]
            pop_argument(stack)
            return body
    return []


def _read_styled_text(command: str, stack: list[Lexeme]) -> TokenValues:
    content = pop_argument(stack)
    text = "".join(" " if lexeme.text in table.SPACING else lexeme.text for lexeme in content).strip()
    if command in table.ALPHABET_SUFFIXES:
        is_operator = command == r"\mathbb" and text in ("E", "P")
        return [(TokenKind.WORD, text if is_operator else text + table.ALPHABET_SUFFIXES[command])]
    if re.search(r"\bmod(ulo)?\b", text):
        raise UnsupportedNotationError("modular arithmetic is not supported")
    if text in ("d", "e"):
        return [(TokenKind.DIFFERENTIAL if text == "d" else TokenKind.LETTER, text)]
    if text in table.FUNCTIONS:
        return [(TokenKind.FUNCTION, text)]
    if (connective := text.lower().strip(",")) in table.CONNECTIVES:
        return [(TokenKind.TEXT, connective)]
    if re.fullmatch(r"[A-Za-z][A-Za-z\d.-]*", text):
        return [(TokenKind.WORD, text)]
    if command in table.TEXT_COMMANDS and len(text) > 1:
        return [(TokenKind.TEXT, text.lower())]
    if sum(lexeme.text != " " for lexeme in content) > 1:
        content = _wrap_in_braces(content)
    stack += reversed(content)
    return []
