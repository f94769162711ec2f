"""A differential fuzzer: random claims, whose verdicts are compared with the reference evaluator."""
