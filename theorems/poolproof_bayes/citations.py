"""The source of the core theorems."""

SOURCE_TITLE = "Hierarchical Bayes and partial pooling — Examples"


def cite_paragraph(number: int) -> str:
    """Paragraphs are numbered from 1, not counting the title."""
    return f"{SOURCE_TITLE}, ¶{number}"
