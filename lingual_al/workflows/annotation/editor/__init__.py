"""The prosody view's model: what is in view, what is selected, and every edit with its undo."""
