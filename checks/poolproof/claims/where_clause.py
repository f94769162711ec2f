"""The `where` clause of a claim: the definitions of its named expressions, and then its models."""

from dataclasses import replace

from sympy import Symbol

from poolproof.claims.abbreviations import MODEL_REFERENCE, Expansion, Label, compute_model_key, join_labels
from poolproof.errors import InvalidInput
from poolproof.ir.traversal import get_subexpressions


def append_where_clause(label: Label, expansion: Expansion) -> Label:
    """`label` followed by its definitions and its models, which are numbered if there are several."""
    _validate_names(label, expansion)
    clauses = [Label(definition.text_template, definition.latex_template) for definition in label.definitions]
    names = {compute_model_key(model): f"model {number}" for number, model in enumerate(label.contexts, 1)}
    if len(label.contexts) > 1:
        clauses += (
            Label(f"{name}: @", rf"\text{{{name}: }} @").fill(model)
            for name, model in zip(names.values(), label.contexts, strict=True)
        )
    else:
        clauses += label.contexts
    if not clauses:
        return label
    where_clause = join_labels(clauses, "; and ", r";\ \text{and } ")
    label = Label("@ where @", r"@ \quad\text{where } @").fill(label, where_clause)
    if len(names) <= 1:
        return label
    return replace(
        label,
        text_template=MODEL_REFERENCE.sub(lambda m: m["separator"] + names[m["key"]], label.text_template),
        latex_template=MODEL_REFERENCE.sub(
            lambda m: rf"{m['separator']}\text{{{names[m['key']]}}}", label.latex_template
        ),
    )


def _validate_names(label: Label, expansion: Expansion) -> None:
    """Reject a claim in whose printed form one name would have two meanings."""
    claim_names = set(map(str, expansion.over))
    if shadowed := sorted(label.bound_names & claim_names):
        name = shadowed[0]
        raise InvalidInput(
            f"{name} is a random variable of the model, and is also in over. To observe it, write "
            f"model.condition({{{name}: {name}}}); otherwise use another symbol in over."
        )
    parts = (part for side in expansion.relation.sides for part in get_subexpressions(side))
    used_names = claim_names | label.bound_names | {part.name for part in parts if isinstance(part, Symbol)}
    for definition in label.definitions:
        if definition.name in used_names:
            raise InvalidInput(
                f"{definition.name} names an expression, and also a symbol or another expression of this "
                "claim. Pass a different name to name_expression."
            )
        used_names.add(definition.name)
