"""TeX's conditionals (Knuth, The TeXbook, chapter 20). Both branches are read if the test is unknown."""

import operator
import re
from dataclasses import dataclass

from poolproof.latex.extraction.definitions import UNDEFINED_MEANING, is_defined
from poolproof.latex.extraction.macro_table import MacroTable
from poolproof.latex.extraction.source_text import Origin
from poolproof.latex.extraction.tex_syntax import COMMAND
from poolproof.latex.parsing.macros import Macro

CONSTANT_TESTS = {r"\iftrue": True, r"\iffalse": False}
COMMAND_OPERAND = re.compile(rf"\s*({COMMAND})")
COMMAND_OPERANDS = re.compile(rf"\s*({COMMAND})\s*({COMMAND})")
CHARACTER_OPERANDS = re.compile(r"\s*(\w)([^\\])")
NUMBER_OPERANDS = re.compile(rf"\s*(\d{{1,9}}|{COMMAND})\s*([<=>])\s*(\d{{1,9}})")
COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


@dataclass
class Branch:
    origin: Origin
    is_taken: bool | None
    """None if the test is unknown."""
    is_in_skipped_text: bool
    is_uncertain: bool
    """Whether its test or that of an enclosing conditional is unknown."""


class ConditionalStack:
    def __init__(self, table: MacroTable) -> None:
        self.table = table
        self.branches: list[Branch] = []

    @property
    def is_skipping(self) -> bool:
        return bool(self.branches) and (
            self.branches[-1].is_in_skipped_text or self.branches[-1].is_taken is False
        )

    @property
    def is_uncertain(self) -> bool:
        return bool(self.branches) and self.branches[-1].is_uncertain

    def process_command(self, command: str, content: str, offset: int, origin: Origin) -> int | None:
        """Return the offset after the operands, or None if `command` is no part of a conditional."""
        if macro := self.table.get_macro(command):
            if not macro.is_primitive:
                return None
            command = macro.body
        if command == r"\newif" and (operand := COMMAND_OPERAND.match(content, offset)):
            if not self.is_skipping:
                self._declare_switch(operand[1])
            return operand.end()
        if command == r"\fi" and self.branches:
            self.branches.pop()
            return offset
        if command == r"\else" and self.branches:
            branch = self.branches[-1]
            branch.is_taken = None if branch.is_taken is None else not branch.is_taken
            return offset
        # Commands such as \ifthenelse take their branches as arguments, and have no \fi.
        takes_arguments = command not in CONSTANT_TESTS and content.startswith("{", offset)
        if not command.startswith(r"\if") or command in (r"\iff", r"\ifthenelse") or takes_arguments:
            return None
        is_taken, end = self._evaluate_test(command, content, offset)
        self.branches.append(
            Branch(origin, is_taken, self.is_skipping, is_taken is None or self.is_uncertain)
        )
        return end

    def _declare_switch(self, name: str) -> None:
        self.table.define_macro(name, Macro(0, None, r"\iffalse", is_primitive=True))
        for value in ("true", "false"):
            self.table.define_macro(f"\\{name[3:]}{value}", Macro(0, None, rf"\let{name}\if{value}"))

    def _evaluate_test(self, command: str, content: str, offset: int) -> tuple[bool | None, int]:
        if command == r"\ifdefined" and (match := COMMAND_OPERAND.match(content, offset)):
            return is_defined(match[1], self.table), match.end()
        if command == r"\ifx" and (match := COMMAND_OPERANDS.match(content, offset)):
            return self._compare_meanings(match[1], match[2]), match.end()
        if command == r"\if" and (match := CHARACTER_OPERANDS.match(content, offset)):
            return match[1] == match[2], match.end()
        if command == r"\ifnum" and (match := NUMBER_OPERANDS.match(content, offset)):
            macro = self.table.get_macro(match[1])
            if re.fullmatch(r"\d{1,9}", left := macro.body if macro else match[1]):
                return COMPARISONS[match[2]](int(left), int(match[3])), match.end()
        return CONSTANT_TESTS.get(command), offset

    def _compare_meanings(self, left: str, right: str) -> bool | None:
        for name, other in ((left, right), (right, left)):
            if UNDEFINED_MEANING.fullmatch(other):
                return not is_defined(name, self.table)
        macros = self.table.get_macro(left), self.table.get_macro(right)
        return macros[0] == macros[1] if all(macros) else None
