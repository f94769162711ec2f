"""Entry point of `python -m poolproof`."""

from poolproof.cli.options import main

main(prog_name="poolproof")
