"""Random claims. Most are true, or true except where a side is undefined, or false by a small gap."""

from functools import partial
from random import Random

import sympy
from sympy import Abs, IndexedBase, Max, Min, Rational, S, Subs, Sum, exp, log, oo, pi, sqrt

from fuzzer.expressions import BOUND_NAMES, ExpressionGenerator, k, n, t, x, y
from poolproof import (
    at_most,
    between,
    claim,
    equal,
    integer,
    less,
    natural,
    nonnegative,
    positive,
    real,
    simplex,
    vector,
)
from poolproof.ir.traversal import get_free_symbols

v = IndexedBase("v")
REAL_DOMAINS = (
    *(real, real, real, positive, positive, positive, nonnegative, natural),
    *(between(0, 1), between(0, 1), between(-1, 1), between(1, oo), between(-oo, 0), between(0, pi)),
    *(between(0, 1, closed=True), integer),
)
REWRITE_TARGETS = (
    *(exp, log, sqrt, sympy.sin, sympy.cos, sympy.tan, sympy.gamma, sympy.factorial, sympy.erf, sympy.erfc),
    *(sympy.Piecewise, sympy.floor, sympy.uppergamma, sympy.expint, sympy.zeta, sympy.Heaviside, Abs),
)
TRANSFORMS = (
    sympy.expand_func,
    sympy.expand_trig,
    sympy.together,
    sympy.gammasimp,
    sympy.piecewise_fold,
    partial(sympy.expand, force=True),
    partial(sympy.powsimp, force=True),
    partial(sympy.powdenest, force=True),
    partial(sympy.logcombine, force=True),
)
IDENTITIES = (
    lambda a, b: (sqrt(a**2), Abs(a)),
    lambda a, b: (sqrt(a**2), a),
    lambda a, b: (log(exp(a)), a),
    lambda a, b: (log(a**2), 2 * log(Abs(a))),
    lambda a, b: (log(a * b), log(a) + log(b)),
    lambda a, b: (sqrt(a * b), sqrt(a) * sqrt(b)),
    lambda a, b: (a**b * a, a ** (b + 1)),
    lambda a, b: ((a**2 - b**2) / (a - b), a + b),
    lambda a, b: ((a + b) ** 2 - a**2, b * (2 * a + b)),
    lambda a, b: (sympy.sin(a) ** 2 + sympy.cos(a) ** 2, S.One),
    lambda a, b: (sympy.gamma(a + 1), a * sympy.gamma(a)),
    lambda a, b: (Max(a, b) + Min(a, b), a + b),
    lambda a, b: (sympy.sign(a) * Abs(a), a),
    lambda a, b: (sympy.floor(a) + sympy.frac(a), a),
    lambda a, b: (sympy.erf(a) + sympy.erfc(a), S.One),
    lambda a, b: (Subs(t * b, t, a), a * Subs(b, t, a)),
)
INEQUALITIES = (
    lambda a, b: (S.Zero, a**2),
    lambda a, b: (S.Zero, Abs(a) * exp(b)),
    lambda a, b: (S.Zero, sqrt(a)),
    lambda a, b: (S.Zero, a),
    lambda a, b: (a, S.One),
    lambda a, b: (a, oo),
    lambda a, b: (a, Abs(a)),
    lambda a, b: (a, a + b**2),
    lambda a, b: (1 + a, exp(a)),
    lambda a, b: (log(a), a - 1),
    lambda a, b: (2 * a * b, a**2 + b**2),
    lambda a, b: (Min(a, b), a, Max(a, b)),
)


def generate_claim(seed):
    """SymPy may raise any exception here, and claim() raises InvalidInput if a side is not real."""
    random = Random(seed)
    generator = ExpressionGenerator(random, random.choice((0, 0, 0.15, 0.3)))
    over = {x: random.choice(REAL_DOMAINS), n: natural}
    over[y] = between(x, oo) if random.random() < 0.1 else random.choice(REAL_DOMAINS)
    scope = random.choice(((x,), (x,), (x,), (y, x), (y, x), (n, x), (n,), ()))
    build_relation = random.choices(RELATION_BUILDERS, (6, 2, 3, 4, 1, 1))[0]
    relation = build_relation(generator, scope)
    if random.random() < 0.15:
        *sides, last = relation.sides
        relation = relation.replace_sides((*sides, perturb_side(generator, scope, last)))
    given = []
    if scope and random.random() < 0.2:
        build_chain = random.choice((less, less, at_most, at_most, equal))
        given.append(build_chain(generator.draw_leaf(scope), generator.draw_expression(scope, 1)))
    used = set().union(*(get_free_symbols(side) for chain in (relation, *given) for side in chain.sides))
    if v in used:
        over[v] = simplex(n) if random.random() < 0.15 else vector(random.choice(REAL_DOMAINS), n)
        used.add(n)
    if y in used:
        used |= get_free_symbols(over[y].low)
    return claim(relation, {symbol: domain for symbol, domain in over.items() if symbol in used}, given)


def perturb_side(generator, scope, side):
    random = generator.random
    gap = Rational(random.choice((1, -1)), 10 ** random.choice((1, 4, 9)))
    spike = sympy.Piecewise((1, sympy.Eq(generator.draw_leaf(scope), generator.draw_constant())), (0, True))
    return random.choice((side + gap, side * (1 + gap), side + spike))


def build_rewritten_equality(generator, scope):
    expr = generator.draw_expression(scope, generator.random.choice((1, 2, 2, 3)))
    transforms = [*TRANSFORMS, *(lambda e, target=target: e.rewrite(target) for target in REWRITE_TARGETS)]
    generator.random.shuffle(transforms)
    for transform in (lambda e: e.doit(), *transforms):
        if (rewritten := transform(expr)) != expr and not rewritten.has(sympy.I):
            return equal(expr, rewritten)
    return equal(expr * (expr + 1), expr**2 + expr)


def build_evaluated_operator(generator, scope):
    expr = generator.draw_operator(scope, generator.random.choice((2, 2, 3)))
    return equal(expr, expr.doit())


def draw_operands(generator, scope):
    return generator.draw_expression(scope, generator.random.choice((1, 2))), generator.draw_operand(scope, 2)


def build_identity(generator, scope):
    return equal(*generator.random.choice(IDENTITIES)(*draw_operands(generator, scope)))


def build_inequality(generator, scope):
    sides = generator.random.choice(INEQUALITIES)(*draw_operands(generator, scope))
    return generator.random.choice((less, at_most, at_most))(*sides)


def build_calculus_identity(generator, scope):
    """The fundamental theorem, a telescoping sum or product, or continuity."""
    variable = generator.random.choice(BOUND_NAMES)
    body = generator.draw_expression((*scope, variable), generator.random.choice((1, 2)))
    low, high = generator.draw_constant(), generator.draw_leaf(scope)
    substitute = partial(Subs, body, variable)
    shifted, limits = body.subs(variable, variable + 1), (variable, 1, n)
    return generator.random.choice(
        [
            equal(
                sympy.Integral(sympy.Derivative(body, variable), (variable, low, high)),
                substitute(high) - substitute(low),
            ),
            equal(Sum(shifted - body, limits), substitute(n + 1) - substitute(1)),
            equal(sympy.Product(shifted / body, limits), substitute(n + 1) / substitute(1)),
            equal(sympy.Limit(body, variable, high, "+-"), substitute(high)),
        ]
    )


def build_vector_relation(generator, scope):
    term = generator.draw_expression((*scope, v[k]), generator.random.choice((0, 1, 2)))
    limits = (k, 1, n)
    total, square_total = Sum(term, limits), Sum(term**2, limits)
    return generator.random.choice(
        [
            at_most(total**2, n * square_total),
            at_most(total, Sum(Abs(term), limits)),
            less(0, square_total),
            equal(total, Sum(term.subs(k, n + 1 - k), limits)),
            equal(exp(total), sympy.Product(exp(term), limits)),
            equal(total**2, Sum(term * total, limits)),
            at_most(term.subs(k, 1) ** 2, square_total),
        ]
    )


RELATION_BUILDERS = (
    build_rewritten_equality,
    build_evaluated_operator,
    build_identity,
    build_inequality,
    build_calculus_identity,
    build_vector_relation,
)
