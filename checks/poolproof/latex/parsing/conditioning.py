"""Token passes for the notation of conditional distributions, as in θ | y₁, …, yₙ ∼ D."""

from poolproof.latex.parsing.tokens import RelationOperator, Token, TokenKind

LIST_ELLIPSIS = ",…,"
"""The text of the separator between the first and the last item of an abbreviated list."""
ELLIPSIS_COMMANDS = ("…", r"\dots", r"\ldots", r"\cdots", r"\dotsc")
CLAUSE_END_KINDS = (TokenKind.TEXT, TokenKind.WIDE_SPACE, TokenKind.ROW_BREAK)


def group_conditioned_subjects(tokens: list[Token]) -> list[Token]:
    """Bracket the θ | t = 4, y of a ∼, so that its commas and equals signs do not split the chain."""
    output: list[Token] = []
    clause: list[int] = []  # The indices in `output` of the top-level tokens of the current clause.
    depth = 0
    for token in tokens:
        is_tilde = token.kind is TokenKind.RELATION and token.text == RelationOperator.DISTRIBUTED_AS
        if not depth and is_tilde and (start := _find_subject_start(output, clause)) is not None:
            content = [other for other in output[start:] if other.kind is not TokenKind.ALIGNMENT]
            first, last = content[0], content[-1]
            opener = Token(TokenKind.OPEN, "(", first.start, first.start)
            output[start:] = [opener, *content, Token(TokenKind.CLOSE, ")", last.end, last.end)]
        if not depth and (is_tilde or token.kind in CLAUSE_END_KINDS):
            clause = []
        elif not depth:
            clause.append(len(output))
        depth = max(depth + (token.kind is TokenKind.OPEN) - (token.kind is TokenKind.CLOSE), 0)
        output.append(token)
    return output


def _find_subject_start(tokens: list[Token], clause: list[int]) -> int | None:
    bars = [index for index in clause if tokens[index].text == "|"]
    if len(bars) != 1 or tokens[bars[0]].kind not in (TokenKind.BAR, TokenKind.SEPARATOR):
        return None
    start = bars[0]
    for index in reversed(clause[: clause.index(start)]):
        if tokens[index].kind in (TokenKind.SEPARATOR, TokenKind.RELATION):
            break
        start = index
    return start


def merge_list_ellipses(tokens: list[Token]) -> list[Token]:
    """Make the `, …,` of one side's list a single separator."""
    output: list[Token] = []
    for token in tokens:
        output.append(token)
        match [other.text for other in output[-5:]]:
            case [",", ".", ".", ".", ","]:
                output[-5:] = [token._replace(text=LIST_ELLIPSIS)]
            case [*_, ",", command, ","] if command in ELLIPSIS_COMMANDS:
                output[-3:] = [token._replace(text=LIST_ELLIPSIS)]
    return output
