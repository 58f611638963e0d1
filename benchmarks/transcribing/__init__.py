"""How right and how fast transcribing is. Each module is a command."""
