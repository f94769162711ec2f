"""Time poolproof beside a plain and a hand-tuned Hypothesis and mpmath suite, on one core.

    python tests/benchmarks/integrals.py

Each side checks the same identity at 100 points of the box (1/2, 8), to 50 digits. The plain suite calls
mp.quad on the integrand as written. The tuned one hoists constants, merges exponentials, and cuts the
range to where the mass lies.
"""

import os
from dataclasses import dataclass
from statistics import geometric_mean
from time import perf_counter

import sympy
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from mpmath import mp
from sympy import Integral, Rational, beta, cos, erfc, exp, gamma, log, oo, pi, sqrt, symbols

from poolproof import between, check, claim, equal
from poolproof_bayes.model import normal

x, a, b, c = symbols("x a b c")


@dataclass
class Workload:
    integral: Integral
    value: sympy.Expr
    tuned: object

    @property
    def parameters(self):
        return sorted(self.integral.free_symbols, key=str)


def integrate_gaussian(function, centre, variance):
    radius = 15.5 * mp.sqrt(variance)
    return mp.quad(function, [centre - radius, centre, centre + radius], method="gauss-legendre")


def integrate_gamma_kernel(shape, rate):
    power = shape - 1
    return mp.quad(lambda x: mp.exp(power * mp.ln(x) - rate * x), [0, (125 + 4 * shape) / rate])


def integrate_evidence(a, b, c):
    square, linear = -(1 / b + 1 / c) / 2, a / b
    variance = b * c / (b + c)
    area = integrate_gaussian(lambda x: mp.exp((square * x + linear) * x), linear * variance, variance)
    return area * mp.exp(-a * a / (2 * b)) / (2 * mp.pi * mp.sqrt(b * c))


def integrate_characteristic_function(a, b):
    square = -1 / (2 * b)
    return integrate_gaussian(lambda x: mp.cos(a * x / 4) * mp.exp(square * x * x), 0, b) / mp.sqrt(
        2 * mp.pi * b
    )


def integrate_tail(a, b):
    square = -1 / (2 * b)
    ends = [a, mp.sqrt(a * a + 240 * b)]
    return mp.quad(lambda x: mp.exp(square * x * x), ends, method="gauss-legendre") / mp.sqrt(2 * mp.pi * b)


def integrate_lognormal(a, b):
    square = -1 / (2 * b)
    return integrate_gaussian(lambda u: mp.exp(u + square * (u - a) ** 2), a + b, b) / mp.sqrt(2 * mp.pi * b)


WORKLOADS = {
    "normal evidence": Workload(
        Integral(normal(a, x, b) * normal(x, 0, c), (x, -oo, oo)), normal(a, 0, b + c), integrate_evidence
    ),
    "gamma mean": Workload(
        Integral(x * b**a * x ** (a - 1) * exp(-b * x) / gamma(a), (x, 0, oo)),
        a / b,
        lambda a, b: integrate_gamma_kernel(a + 1, b) * b**a / mp.gamma(a),
    ),
    "inverse-gamma evidence": Workload(
        Integral(normal(c, 0, x) * x ** (-a - 1) * exp(-b / x), (x, 0, oo)),
        gamma(a + Rational(1, 2)) / (sqrt(2 * pi) * (b + c**2 / 2) ** (a + Rational(1, 2))),
        lambda a, b, c: integrate_gamma_kernel(a + 0.5, b + c * c / 2) / mp.sqrt(2 * mp.pi),
    ),
    "beta integral": Workload(
        Integral(x**a * (1 - x) ** b, (x, 0, 1)),
        beta(a + 1, b + 1),
        lambda a, b: mp.quad(lambda x: mp.exp(a * mp.ln(x) + b * mp.ln(1 - x)), [0, 1]),
    ),
    "Student normaliser": Workload(
        Integral((1 + x**2 / a) ** -(b + 1), (x, -oo, oo)),
        sqrt(a) * beta(Rational(1, 2), b + Rational(1, 2)),
        lambda a, b: 2 * mp.sqrt(a) * mp.quad(lambda u: mp.cos(u) ** (2 * b), [0, mp.pi / 2]),
    ),
    "log-normal mean": Workload(
        Integral(normal(log(x), a, b), (x, 0, oo)), exp(a + b / 2), integrate_lognormal
    ),
    "normal tail": Workload(Integral(normal(x, 0, b), (x, a, oo)), erfc(a / sqrt(2 * b)) / 2, integrate_tail),
    "characteristic function": Workload(
        Integral(cos(a * x / 4) * normal(x, 0, b), (x, -oo, oo)),
        exp(-(a**2) * b / 32),
        integrate_characteristic_function,
    ),
}


def time_suite(workload, integral):
    """Seconds, and how many examples had fewer than 40 right digits."""
    value, wrong = sympy.lambdify(workload.parameters, workload.value, "mpmath"), []

    @settings(
        max_examples=100,
        deadline=None,
        derandomize=True,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(st.tuples(*(st.floats(0.5, 8).map(mp.mpf) for _ in workload.parameters)))
    def run_suite(point):
        wrong.append(abs(integral(*point) / value(*point) - 1) > 1e-40)

    start = perf_counter()
    with mp.workdps(50):
        run_suite()
    return perf_counter() - start, sum(wrong)


def time_plain(workload):
    integrand = sympy.lambdify([x, *workload.parameters], workload.integral.function, "mpmath")
    ends = sympy.lambdify(workload.parameters, list(workload.integral.limits[0][1:]), "mpmath")
    return time_suite(workload, lambda *point: mp.quad(lambda x: integrand(x, *point), ends(*point)))


def time_poolproof(workload):
    box = dict.fromkeys(workload.parameters, between(Rational(1, 2), 8))
    result = check(claim(equal(workload.integral, workload.value), over=box))
    assert result, result.reason
    return result.seconds


def main():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| Integral | poolproof | Plain | Tuned |\n|---|---|---|---|")
    ratios = []
    for name, workload in WORKLOADS.items():
        ours = time_poolproof(workload)
        baselines = [time_plain(workload), time_suite(workload, workload.tuned)]
        ratios.append([seconds / ours for seconds, _ in baselines])
        cells = [f"{seconds:.2f} s" + f" ({wrong} inaccurate)" * bool(wrong) for seconds, wrong in baselines]
        print(f"| {name} | {ours:.2f} s | {' | '.join(cells)} |", flush=True)
    plain, tuned = map(geometric_mean, zip(*ratios, strict=True))
    print(f"\nGeometric mean: {plain:.0f}× the plain suite, {tuned:.1f}× the tuned one.")


if __name__ == "__main__":
    main()
