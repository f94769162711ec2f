"""The reference evaluator: mpmath on the user's own tree.

It shares no code with lowering, normal forms, closed forms or quadrature, so it can contradict them.
"""
