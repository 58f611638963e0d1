"""Cue-weighting studies: preparing, running and reading them."""
