"""Memoisation of a symbolic computation by the answers of its sign oracle, as a decision tree.

A computation that sees the parameters only through its oracle has the same result at every point at which
the oracle gives the same answers.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto

from sympy import Expr

from poolproof.ir.exceptions import EvaluationError
from poolproof.numerics.precision import WorkBudget
from poolproof.symbolic.asymptotics.transseries import SignOracle

CACHE_MISS_WORK = 2000


class _QueryKind(Enum):
    SIGN = auto()
    FLOOR = auto()


type _Query = tuple[_QueryKind, Expr]


def _answer_query(oracle: SignOracle, query: _Query) -> int:
    kind, expr = query
    return oracle.get_sign(expr) if kind is _QueryKind.SIGN else oracle.get_floor(expr)


@dataclass
class _Node[T]:
    """An inner node has a `query`, and a child for each answer. A leaf has a `result` or an `error`."""

    query: _Query | None = None
    children: dict[int, _Node[T]] = field(default_factory=dict)
    result: T | None = None
    error: EvaluationError | None = None


class _RecordingOracle:
    def __init__(self, oracle: SignOracle) -> None:
        self.oracle = oracle
        self.answers: dict[_Query, int] = {}
        self.has_failed = False

    def get_sign(self, expr: Expr) -> int:
        return self._record_answer((_QueryKind.SIGN, expr))

    def get_floor(self, expr: Expr) -> int:
        return self._record_answer((_QueryKind.FLOOR, expr))

    def _record_answer(self, query: _Query) -> int:
        if query not in self.answers:
            try:
                self.answers[query] = _answer_query(self.oracle, query)
            except EvaluationError:
                self.has_failed = True
                raise
        return self.answers[query]


class OracleCache[T]:
    """Caches `compute(oracle)`, which must not return None, and the EvaluationError that it may raise."""

    def __init__(self, compute: Callable[[SignOracle], T], budget: WorkBudget) -> None:
        self._compute, self._budget = compute, budget
        self._root = _Node[T]()

    def get_result(self, oracle: SignOracle) -> T:
        node: _Node[T] | None = self._root
        while node is not None and node.query is not None:
            node = node.children.get(_answer_query(oracle, node.query))
        if node is None or (node.result is None and node.error is None):
            node = self._insert_leaf(oracle)
        if node.error is not None:
            raise node.error.with_traceback(None)
        assert node.result is not None
        return node.result

    def _insert_leaf(self, oracle: SignOracle) -> _Node[T]:
        self._budget.charge(CACHE_MISS_WORK)
        recorder = _RecordingOracle(oracle)
        result, error = None, None
        try:
            result = self._compute(recorder)
        except EvaluationError as failure:
            # A failure of the oracle depends on the point, not on the recorded answers.
            if recorder.has_failed:
                raise
            error = failure
        node = self._root
        for query, answer in recorder.answers.items():
            node.query = query
            node = node.children.setdefault(answer, _Node())
        node.result, node.error = result, error
        return node
