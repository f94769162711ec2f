"""Disambiguate the tokens whose role depends on their neighbours: bars, braces and operators in scripts."""

from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.limits import MAX_BRACKET_DEPTH
from poolproof.latex.parsing.tokens import SCRIPT_KINDS, RelationOperator, Token, TokenKind

OPERAND_END_KINDS = (
    TokenKind.NUMBER,
    TokenKind.LETTER,
    TokenKind.WORD,
    TokenKind.CLOSE,
    TokenKind.POSTFIX,
    TokenKind.INFINITY,
)
NON_OPERAND_KINDS = (
    TokenKind.OPEN,
    TokenKind.CLOSE,
    TokenKind.BAR,
    TokenKind.SLASH,
    TokenKind.RELATION,
    TokenKind.SEPARATOR,
    TokenKind.OPERATOR,
    TokenKind.FUNCTION,
    TokenKind.DIFFERENTIAL,
)


def normalize_delimiters(tokens: list[Token]) -> list[Token]:
    """Remove from a formula the delimiters that group nothing."""
    return _attach_annotations(
        _remove_redundant_braces(_resolve_null_delimiters(_separate_matrix_cells(tokens)))
    )


def disambiguate_tokens(tokens: list[Token]) -> list[Token]:
    """Give each token of one side of a relation a kind that the grammar knows."""
    return _resolve_bars(_resolve_marks(_split_superscripts(_merge_differences(_merge_double_bars(tokens)))))


def _attach_annotations(tokens: list[Token]) -> list[Token]:
    """Move the subscript of each ∝ into its token."""
    stack, output = tokens[::-1], list[Token]()
    while stack:
        token = stack.pop()
        if token.text == RelationOperator.PROPORTIONAL and stack and stack[-1].kind is TokenKind.UNDERSCORE:
            stack.pop()
            annotation, depth = list[Token](), 0
            while stack and (depth or not annotation):
                annotation.append(stack.pop())
                depth += (annotation[-1].text == "{") - (annotation[-1].text == "}")
            end = max(entry.end for entry in (token, *annotation))
            token = token._replace(end=end, annotation=tuple(annotation))
        output.append(token)
    return output


def _separate_matrix_cells(tokens: list[Token]) -> list[Token]:
    """Inside a matrix, `&` and a row break are the separators `,` and `;`."""
    output, depth = list[Token](), 0
    for token in tokens:
        depth += (token.text == "⟦") - (token.text == "⟧")
        if depth > 0 and token.kind in (TokenKind.ALIGNMENT, TokenKind.ROW_BREAK):
            text = "," if token.kind is TokenKind.ALIGNMENT else ";"
            token = token._replace(kind=TokenKind.SEPARATOR, text=text)
        elif token.text == "⟧" and output and output[-1].text == ";":
            output.pop()
        output.append(token)
    return output


def _merge_double_bars(tokens: list[Token]) -> list[Token]:
    """Make `||x||` a norm. The bars in the middle of `|a||b|` follow an operand, so they open nothing."""
    output, is_open = list[Token](), False
    for token in tokens:
        is_double = bool(output) and token[:2] == output[-1][:2] == (TokenKind.BAR, "|")
        if is_double and (is_open or len(output) == 1 or output[-2].kind not in OPERAND_END_KINDS):
            token = output.pop()._replace(kind=TokenKind.CLOSE if is_open else TokenKind.OPEN, text="‖")
            is_open = not is_open
        elif is_double and output[-2].text == "‖":
            token, is_open = output.pop()._replace(kind=TokenKind.OPEN, text="‖"), True
        output.append(token)
    return output


def _merge_differences(tokens: list[Token]) -> list[Token]:
    """Make Δx one identifier."""
    output: list[Token] = []
    for token in tokens:
        follows_delta = bool(output) and output[-1].text == "Delta"
        is_script = len(output) > 1 and output[-2].kind in SCRIPT_KINDS
        if follows_delta and token.kind in (TokenKind.LETTER, TokenKind.WORD) and not is_script:
            token = output.pop()._replace(kind=token.kind, text=f"Δ{token.text}")
        output.append(token)
    return output


def _split_superscripts(tokens: list[Token]) -> list[Token]:
    r"""Move leading stars and primes out of a superscript: `b^{*2}` is `b^*^{2}`, and `f^\prime` is `f'`."""
    stack, output = tokens[::-1], list[Token]()
    while stack:
        token = stack.pop()
        following = [entry.text for entry in stack[:-4:-1]] if token.kind is TokenKind.CARET else []
        match following:
            case ["'", *_]:
                output.append(stack.pop()._replace(kind=TokenKind.POSTFIX))
            case ["{", "*" | "'", "}"]:
                stack[-3:] = [stack[-2], token]
            case ["{", "*" | "'", _]:
                stack[-2:] = [stack[-1], token, stack[-2], token]
            case _:
                output.append(token)
    return output


def _is_followed_by_script(tokens: list[Token], index: int) -> bool:
    return index + 1 < len(tokens) and tokens[index + 1].kind in SCRIPT_KINDS


def _resolve_null_delimiters(tokens: list[Token]) -> list[Token]:
    r"""Rewrite `\left. F \right|_a^b` as `[F]_a^b`. Any other `\left.` only sizes a delimiter."""
    output, openers = list(tokens), list[int]()
    for index, token in enumerate(tokens):
        if token.kind in (TokenKind.OPEN, TokenKind.NULL_DELIMITER):
            openers.append(index)
        elif token.kind is TokenKind.CLOSE:
            while openers and tokens[openers[-1]].kind is TokenKind.NULL_DELIMITER and token.text != "|":
                openers.pop()
            if openers and tokens[start := openers.pop()].kind is TokenKind.NULL_DELIMITER:
                if _is_followed_by_script(tokens, index):
                    output[start] = tokens[start]._replace(kind=TokenKind.OPEN, text="[")
                    output[index] = token._replace(text="]")
                else:
                    output[index] = token._replace(kind=TokenKind.SEPARATOR)
    return [token for token in output if token.kind is not TokenKind.NULL_DELIMITER]


def _remove_redundant_braces(tokens: list[Token]) -> list[Token]:
    r"""Converters emit `{}`, `{)}^2` and `{\int}_0^1`, which TeX renders as if there were no braces."""
    output: list[Token] = []
    for token in tokens:
        match [earlier.text for earlier in (*output[-2:], token)]:
            case [*_, "{", "}"]:
                output.pop()
            case ["{", content, "}"] if content != "}" and output[-1].kind in NON_OPERAND_KINDS:
                output[-2:] = [output[-1]._replace(start=output[-2].start, end=token.end)]
            case _:
                output.append(token)
    return output


def _resolve_marks(tokens: list[Token]) -> list[Token]:
    r"""In `x^*`, `0^+` and `y_{i \cdot}` an arithmetic operator is a decoration."""
    padding = Token(TokenKind.UNKNOWN, "", 0, 0)
    padded = [padding, padding, *tokens, padding]
    output = []
    for index in range(len(tokens)):
        second_previous, previous, token, following = padded[index : index + 4]
        is_script = previous.kind in SCRIPT_KINDS or following.text == "}"
        starts_subscript = previous.text == "{" and second_previous.kind is TokenKind.UNDERSCORE
        match token.kind:
            case TokenKind.PLUS | TokenKind.MINUS if is_script:
                token = token._replace(kind=TokenKind.MARK)
            case TokenKind.TIMES if is_script or starts_subscript:
                token = token._replace(kind=TokenKind.MARK)
            case TokenKind.ROOT if following.text == "[":
                token = token._replace(kind=TokenKind.INDEXED_ROOT)
            case TokenKind.TEXT:
                token = token._replace(kind=TokenKind.WORD)
        output.append(token)
    return output


def _resolve_bars(tokens: list[Token]) -> list[Token]:
    output, levels = list(tokens), [list[int]()]
    for index, token in enumerate(tokens):
        if token.kind is TokenKind.OPEN:
            levels.append([])
            if len(levels) > MAX_BRACKET_DEPTH + 1:
                raise LimitExceededError(f"brackets are nested more than {MAX_BRACKET_DEPTH} deep")
        elif token.kind is TokenKind.BAR:
            levels[-1].append(index)
        elif token.kind is TokenKind.CLOSE and len(levels) > 1:
            _classify_bars(output, levels.pop())
    _classify_bars(output, levels[0])
    return [token for token in output if token.kind is not TokenKind.NULL_DELIMITER]


def _classify_bars(tokens: list[Token], bar_indices: list[int]) -> None:
    """Make each bar of one nesting level an absolute-value delimiter, a separator or an evaluation bar."""
    if len(bar_indices) == 2 and bar_indices[1] == bar_indices[0] + 1:
        first, second = bar_indices
        tokens[first] = tokens[first]._replace(kind=TokenKind.SEPARATOR, text="||")
        tokens[second] = tokens[second]._replace(kind=TokenKind.NULL_DELIMITER)
        return
    depth = 0
    for count, index in enumerate(bar_indices):
        if index and tokens[index - 1].kind is TokenKind.OPEN and tokens[index - 1].text == "|":
            raise UnsupportedNotationError("a double bar, as in a norm, is not supported")
        if not index or tokens[index - 1].kind not in OPERAND_END_KINDS:
            kind = TokenKind.OPEN
        elif depth:
            kind = TokenKind.CLOSE
        elif _is_followed_by_script(tokens, index):
            kind = TokenKind.EVALUATION_BAR
        else:
            kind = TokenKind.SEPARATOR if (len(bar_indices) - count) % 2 else TokenKind.OPEN
        depth += (kind is TokenKind.OPEN) - (kind is TokenKind.CLOSE)
        tokens[index] = tokens[index]._replace(kind=kind)
