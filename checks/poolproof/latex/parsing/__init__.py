"""From LaTeX source to an abstract syntax tree."""
