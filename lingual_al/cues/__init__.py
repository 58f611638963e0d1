"""Designs, learners, virtual agents and cue weights: arrays in, arrays out."""
