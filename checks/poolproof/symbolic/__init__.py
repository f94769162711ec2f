"""Computer algebra on the IR, shared by numerical evaluation and the prover."""
