"""Grammar-based generation of random expressions from the entire claim language."""

import sympy
from sympy import E, Rational, S, oo, pi, symbols

from poolproof.ir.functions import FUNCTION_TABLE

x, y, n, k, t = symbols("x y n k t")
BOUND_NAMES = (k, t, k, t, x, n)
"""Few names, and some of them the claim's own, so that binders reuse and shadow names."""
RATIONALS = (*map(S, (0, 1, 1, -1, 2, 2, -2, 3, -3, 7)), S.Half, -S.Half, Rational(1, 3), Rational(7, 3))
IRRATIONALS = (pi, pi / 2, E, sympy.sqrt(2), sympy.EulerGamma, sympy.Catalan, sympy.GoldenRatio)
EXPONENTS = (*map(S, (2, 2, 3, -1, -1, -2)), S.Half, S.Half, -S.Half, Rational(1, 3), Rational(3, 2))
PUBLIC_SPECS = [spec for spec in FUNCTION_TABLE.values() if not spec.is_internal]
COMMON_FUNCTIONS = (sympy.exp, sympy.log, sympy.sqrt, sympy.Abs, sympy.sin, sympy.cos, sympy.gamma)
COMPARISONS = (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge, sympy.Eq, sympy.Ne)


class ExpressionGenerator:
    """`scope` is always a tuple of the expressions that may be leaves: symbols and vector entries."""

    def __init__(self, random, operator_probability):
        self.random, self.operator_probability = random, operator_probability

    def draw_constant(self):
        return self.random.choice(IRRATIONALS if self.random.random() < 0.1 else RATIONALS)

    def draw_leaf(self, scope):
        if not scope or self.random.random() < 0.25:
            return self.draw_constant()
        # The innermost variable is the most likely, so that few bodies are constant.
        leaf = scope[-1] if self.random.random() < 0.5 else self.random.choice(scope)
        return self.random.choice([leaf, leaf, leaf, -leaf, 2 * leaf, leaf + self.draw_constant()])

    def draw_expression(self, scope, depth):
        if depth <= 0:
            return self.draw_leaf(scope)
        if self.random.random() < self.operator_probability:
            return self.draw_operator(scope, depth)
        methods = (self.draw_arithmetic, self.draw_power, self.draw_call, self.draw_piecewise)
        return self.random.choices(methods, (6, 3, 8, 1))[0](scope, depth)

    def draw_operand(self, scope, depth):
        return self.draw_expression(scope, depth - self.random.choice((1, 1, 2)))

    def draw_arithmetic(self, scope, depth):
        left, right = self.draw_operand(scope, depth), self.draw_operand(scope, depth)
        return self.random.choice((left + right, left - right, left * right, left * right, left / right))

    def draw_power(self, scope, depth):
        exponent = self.random.choice(EXPONENTS) if self.random.random() < 0.7 else self.draw_leaf(scope)
        return self.draw_operand(scope, depth) ** exponent

    def draw_call(self, scope, depth):
        argument = self.draw_operand(scope, depth)
        if self.random.random() < 0.35:
            return self.random.choice(COMMON_FUNCTIONS)(argument)
        spec = self.random.choice(PUBLIC_SPECS)
        *parameters, _ = (self._draw_parameter(sample, scope) for sample in spec.sample_arguments)
        arguments = [*parameters, argument]
        if len(parameters) == 1 and self.random.random() < 0.2:
            arguments.reverse()
        return spec.function(*arguments)

    def _draw_parameter(self, sample, scope):
        if isinstance(sample, tuple | list | sympy.Tuple):
            return [self._draw_parameter(entry, scope) for entry in sample]
        return S(sample) if self.random.random() < 0.3 else self.draw_leaf(scope)

    def draw_condition(self, scope, depth):
        if depth > 0 and self.random.random() < 0.3:
            first, second = (self.draw_condition(scope, depth - 1) for _ in range(2))
            return self.random.choice((first & second, first | second, ~(first & second)))
        return self.random.choice(COMPARISONS)(self.draw_operand(scope, depth + 1), self.draw_constant())

    def draw_piecewise(self, scope, depth):
        conditions = [self.draw_condition(scope, 1) for _ in range(self.random.choice((1, 1, 2)))]
        if self.random.random() < 0.9:
            conditions.append(True)
        return sympy.Piecewise(*((self.draw_operand(scope, depth), condition) for condition in conditions))

    def draw_operator(self, scope, depth):
        variable = self.random.choice(BOUND_NAMES)
        body = self.draw_expression((*scope, variable), depth - 1)
        methods = (self._draw_integral, self._draw_series, self._draw_limit, self._draw_derivative)
        if self.random.random() < 0.12:
            return sympy.Subs(body, variable, self.draw_operand(scope, depth))
        return self.random.choice(methods)(body, variable, scope)

    def _draw_integral(self, body, variable, scope):
        low, high, weight = self.random.choice(
            [
                (0, 1, 1),
                (-1, 1, 1),
                (1, 2, 1),
                (0, self.draw_leaf(scope), 1),
                (self.draw_leaf(scope), self.draw_leaf(scope), 1),
                (0, oo, sympy.exp(-variable)),
                (-oo, oo, sympy.exp(-(variable**2))),
                (1, oo, variable**-2),
            ]
        )
        return sympy.Integral(body * weight, (variable, low, high))

    def _draw_series(self, body, variable, scope):
        low = self.random.choice((0, 1, 1, 2, -2))
        if self.random.random() < 0.3:
            weight = self.random.choice((2**-variable, (-S.Half) ** variable, 1 / sympy.factorial(variable)))
            term, limits = body * weight, (variable, low, oo)
            return sympy.Sum(term, limits) if self.random.random() < 0.8 else sympy.Product(1 + term, limits)
        high = n if n in scope and self.random.random() < 0.6 else low + self.random.choice((-1, 0, 2, 4))
        return self.random.choice((sympy.Sum, sympy.Sum, sympy.Product))(body, (variable, low, high))

    def _draw_limit(self, body, variable, scope):
        point = self.random.choice((0, 0, 1, oo, oo, -oo, self.draw_leaf(scope)))
        return sympy.Limit(body, variable, point, self.random.choice(("+", "-", "+-")))

    def _draw_derivative(self, body, variable, scope):
        derivative = sympy.Derivative(body, (variable, self.random.choice((1, 1, 1, 2))))
        return derivative if variable in scope else sympy.Subs(derivative, variable, self.draw_leaf(scope))
