"""From the abstract syntax tree to SymPy claims."""
