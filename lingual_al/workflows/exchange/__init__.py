"""Bringing files into a project and taking results out."""
