"""Anticipation nuclei: marking, comparing raters and detecting."""
