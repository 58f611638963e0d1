"""The nucleus detector: its training data, evaluation, saved form and active review."""
