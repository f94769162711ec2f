"""The intermediate representation: nodes, the function table, and lowering from SymPy."""
