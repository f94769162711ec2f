"""Resource limits, which bound the time and memory that any document can take."""

MAX_FILE_BYTES = 5_000_000
"""Of a document and the files that it includes, in total."""
MAX_NOTEBOOK_BYTES = 100_000_000
"""A notebook consists mostly of images. Its Markdown is limited to MAX_FILE_BYTES."""
MAX_FORMULA_LEXEMES = 20_000
"""After macro expansion."""
MAX_MACRO_EXPANSIONS = 2000
MAX_MACRO_LENGTH = 1000
MAX_NESTING_DEPTH = 25
"""Of included files and macro calls in prose, in total; and of Markdown directives."""
MAX_INCLUSIONS = 2000
MAX_PROSE_EXPANSIONS = 20_000
"""Of the macros that open math or include files, in one document."""
MAX_BRACKET_DEPTH = 25
MAX_RECURSION_DEPTH = 60
MAX_STEP_NODES = 20_000
"""After definitions are expanded."""
MAX_STEP_NAMES = 40
MAX_CONSTANT_ARGUMENT = 2000
"""The magnitude of a constant exponent, or of a constant argument of a fast-growing function."""
MAX_CONSTANT_BITS = 10_000
