"""Transcribing recordings with the speech model: into a project's text tiers, or into TextGrids."""
