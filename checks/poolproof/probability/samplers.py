"""The relation `samples_from`, which expands to the CDF of its distribution."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from poolproof.claims.abbreviations import CompoundRelation, Expansion, Label
from poolproof.claims.printing import Domains, get_function_name
from poolproof.claims.relations import DRAW, Chain, SamplesFrom
from poolproof.errors import InvalidInput
from poolproof.probability.distribution import Distribution


@dataclass(frozen=True)
class SamplerRelation(CompoundRelation):
    function: Callable[..., Any]
    distribution: Distribution

    def generate_variants(self) -> Iterator[tuple[str, CompoundRelation]]:
        for change, variant in self.distribution.generate_variants():
            yield change, replace(self, distribution=variant)

    def expand(self, over: Domains, given: list[Chain]) -> Expansion:
        if not isinstance(self.distribution, Distribution):
            raise InvalidInput(
                "samples_from() takes a scalar distribution, such as Normal(mean=0, sd=1) or "
                f"model.marginal(theta), not {self.distribution!r}."
            )
        relation = SamplesFrom(self.function, self.distribution.build_cdf(DRAW))
        name = get_function_name(relation)
        escaped_name = name.replace("_", r"\_")
        label = Label(f"{name} samples from @", rf"\mathtt{{{escaped_name}}} \sim @")
        return Expansion(relation, over, given, label.fill(self.distribution.label))


def samples_from(function: Callable[..., Any], distribution: Distribution) -> SamplerRelation:
    """`function` returns `size` independent draws from the scalar `distribution`.

    It is called with the keywords `rng` (a `numpy.random.Generator`), `size` and each symbol of `over`.
    """
    return SamplerRelation(function, distribution)
