"""Time entire commands, start-up included, on inputs of the usual size and of ten times that size.

Each run has an empty result cache. A row with a rerun then repeats its command with the cache that it filled.
"""

import argparse
import os
import subprocess
import sys
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import poolproof_bayes

THEOREMS = Path(poolproof_bayes.__file__).parent
CORE = tuple(THEOREMS / f"{name}.py" for name in ("evidence", "divergence", "mixture", "shrinkage"))
HEADER = """\
import numpy as np
from sympy import *
from poolproof import *
from poolproof.distributions import Flat, Normal
a, j, k, mu, t, x = symbols("a j k mu t x")
theta, v, y = map(IndexedBase, ("theta", "v", "y"))
box = {a: between(S(1) / 2, 8)}
"""
SINGLE_CLAIMS = {
    "formula": "claim(at_most(log(1 + x), x - x**2 / (2 + 2 * x)), over={x: positive})",
    "integral": "claim(equal(Integral(1 / cosh(a * t), (t, -oo, oo)), pi / a), over=box)",
    "sum": "claim(equal(Sum(a**k / factorial(k), (k, 0, oo)), exp(a)), over=box)",
    "limit": "claim(equal(Limit((1 + a / t) ** t, t, oo), exp(a)), over=box)",
    "nested": "claim(equal(Integral(exp(-a * x * t) * x, (t, 1, oo), (x, 0, oo)), 1 / a**2), over=box)",
}
FORMULAS = """
many = [claim(at_most(log(n + x), log(n) + x / n), over={x: positive}) for n in range(1, size + 1)]
"""
PLATES = """
def compute_mean(t, v, y):
    return np.average(y, weights=1 / (v + t))
def draw_mean(rng, size, t, v, y):
    return rng.normal(compute_mean(t, v, y), np.sum(1 / (v + t)) ** -0.5, size)
def condition_model(variables):
    return Model({mu: Flat(), **variables}, plates={j: size}).condition({y: y})
collapsed = condition_model({y[j]: Normal(mean=mu, variance=v[j] + t)})
hierarchy = condition_model(
    {theta[j]: Normal(mean=mu, variance=t), y[j]: Normal(mean=theta[j], variance=v[j])}
)
mean = Sum(y[k] / (v[k] + t), (k, 1, size)) / Sum(1 / (v[k] + t), (k, 1, size))
over = {t: between(1, 100), v: vector(between(1, 400), size), y: vector(between(-50, 50), size)}
plate = claim(equal(collapsed.expectation(mu), mean), over=over)
latent = claim(equal(hierarchy.expectation(mu), mean), over=over)
code = claim(computes(compute_mean, mean), over=over)
sampler = claim(samples_from(draw_mean, collapsed.marginal(mu)), over=over)
"""
MATRICES = """
A, D, X = (MatrixSymbol(name, size, size) for name in "ADX")
b = MatrixSymbol("b", size, 1)
update = A.I * X * Inverse(D.I + X.T * A.I * X) * X.T * A.I
woodbury = claim(
    equal(Inverse(A + X * D * X.T), A.I - update),
    over={A: positive_definite, D: positive_definite, X: matrix(real)},
)
code = claim(
    computes(lambda A, b: np.linalg.solve(A, b), A.I * b), over={A: positive_definite, b: matrix(real)}
)
"""
PARAGRAPHS = (
    r"For $a_N > 0$, $$\int_0^\infty t e^{-N a_N t} \, dt = \frac{1}{(N a_N)^2}.$$",
    r"Let $f_N(u) = u^2 + N$. Then $$f_N(x + y) - f_N(x - y) = 4 x y.$$",
    r"For $x > 0$, $$\log(N + x) \le \log N + \frac{x}{N}.$$",
    r"Summing, $$\sum_{k=1}^n (2 k + N) = n (n + 1 + N).$$",
    r"$$(\mathbf{A} \mathbf{B} + N \mathbf{C})^T = \mathbf{B}^T \mathbf{A}^T + N \mathbf{C}^T.$$",
)
"""Each has one step. N becomes the paragraph's number, so that no two steps are the same claim."""
EDIT = "\nFinally, $$(x + 1)^2 = x^2 + 2 x + 1.$$\n"


@dataclass(frozen=True)
class Row:
    label: str
    command: str
    """The arguments of `python -m`."""
    paths: tuple[Path, ...] = ()
    """Further arguments, which may contain spaces."""
    has_rerun: bool = False
    """Before the rerun, each document gains one step."""


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_megabytes: int
    has_passed: bool


AUDIT = "poolproof audit"
HTML = "--html report.html"
ROWS = (
    Row("`poolproof --help`", "poolproof --help"),
    Row("One formula, from a Python script", "script"),
    *(Row(f"One {kind} claim", f"{AUDIT} {kind}.py") for kind in SINGLE_CLAIMS),
    Row("The integral, at 1,000 examples", f"{AUDIT} integral.py --examples 1000"),
    Row("The integral, at 500 digits", f"{AUDIT} integral.py --digits 500"),
    *(Row(f"A model with a plate, J = {n}", f"{AUDIT} plates_{n}.py::plate") for n in (10, 100)),
    *(Row(f"A model with J latent variables, J = {n}", f"{AUDIT} plates_{n}.py::latent") for n in (10, 100)),
    *(Row(f"`samples_from` a posterior, J = {n}", f"{AUDIT} plates_{n}.py::sampler") for n in (10, 100)),
    *(Row(f"`computes` a weighted mean, J = {n}", f"{AUDIT} plates_{n}.py::code") for n in (10, 100)),
    *(Row(f"`computes` a solve, {n}×{n} matrix", f"{AUDIT} matrices_{n}.py::code") for n in (5, 50)),
    *(Row(f"Woodbury's identity, {n}×{n} matrix", f"{AUDIT} matrices_{n}.py::woodbury") for n in (5, 50)),
    *(Row(f"`audit`, a document of {n} steps", f"{AUDIT} notes_{n}.md", has_rerun=True) for n in (50, 500)),
    Row("`--html`, a document of 50 steps", f"{AUDIT} notes_50.md {HTML}"),
    *(Row(f"`audit`, {n:,} formulas", f"{AUDIT} test_{n}.py", has_rerun=True) for n in (100, 1000)),
    Row("`audit --jobs 1`, 100 formulas", f"{AUDIT} test_100.py --jobs 1"),
    *(Row(f"`pytest`, {n:,} formulas", f"pytest test_{n}.py") for n in (100, 1000)),
    *(Row(f"`mutate`, {n} formulas", f"poolproof mutate test_{n}.py") for n in (10, 100)),
    *(Row(f"`--html`, {n} formulas", f"{AUDIT} test_{n}.py {HTML}") for n in (10, 100)),
    Row("`audit`, the four core modules", AUDIT, CORE, has_rerun=True),
    Row("`--html`, the four core modules", f"{AUDIT} {HTML}", CORE),
    Row("`audit`, all bundled theorems", AUDIT, has_rerun=True),
)


def write_inputs(directory):
    modules = {kind: f"single = {text}" for kind, text in SINGLE_CLAIMS.items()}
    modules["script"] = f"assert check({SINGLE_CLAIMS['formula']})"
    for stem, text, sizes in (
        ("test", FORMULAS, (10, 100, 1000)),
        ("plates", PLATES, (10, 100)),
        ("matrices", MATRICES, (5, 50)),
    ):
        modules |= {f"{stem}_{size}": f"size = {size}{text}" for size in sizes}
    for stem, text in modules.items():
        (directory / f"{stem}.py").write_text(HEADER + text, encoding="utf-8")
    for size in (50, 500):
        numbers = map(str, range(2, size + 2))
        paragraphs = (
            text.replace("_N", "_{N}").replace("N", number)
            for number, text in zip(numbers, cycle(PARAGRAPHS))
        )
        (directory / f"notes_{size}.md").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")


def time_command(row, directory):
    environment = os.environ | {"XDG_CACHE_HOME": str(directory / "cache")}
    environment.pop("POOLPROOF_NO_CACHE", None)
    arguments = [sys.executable, "-m", *row.command.split(), *row.paths]
    start = perf_counter()
    with subprocess.Popen(arguments, cwd=directory, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    return Measurement(perf_counter() - start, usage.ru_maxrss // 1024, has_passed=status == 0)


def measure_row(row):
    """The measurement of the run, and then that of the rerun if `row` has one."""
    with TemporaryDirectory() as name:
        write_inputs(directory := Path(name))
        measurements = [time_command(row, directory)]
        if row.has_rerun:
            for path in directory.glob("*.md"):
                path.write_text(path.read_text(encoding="utf-8") + EDIT, encoding="utf-8")
            measurements.append(time_command(row, directory))
        return measurements


def format_median(measurements):
    text = f"{median(measurement.seconds for measurement in measurements):.1f}"
    return text if all(measurement.has_passed for measurement in measurements) else f"{text} (failed)"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the rows whose label contains one of these")
    parser.add_argument("--runs", type=int, default=1, help="report the median of this many runs")
    options = parser.parse_args()
    print("| Run | Seconds | Rerun | Peak MB of the main process |\n|---|---|---|---|")
    for row in ROWS:
        if not options.words or any(word in row.label for word in options.words):
            first_runs, *reruns = zip(*(measure_row(row) for _ in range(options.runs)), strict=True)
            rerun_cell = format_median(reruns[0]) if reruns else ""
            megabytes = max(measurement.peak_megabytes for measurement in first_runs)
            print(f"| {row.label} | {format_median(first_runs)} | {rerun_cell} | {megabytes} |", flush=True)


if __name__ == "__main__":
    main()
