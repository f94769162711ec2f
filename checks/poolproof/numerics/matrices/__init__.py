"""The value of a matrix node at a point: exact, as balls, or as functions of the variable of an operator."""
