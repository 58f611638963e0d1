"""Contours, pauses, features, detectors and agreement: arrays in, arrays out."""
