"""Charts as plain data, and their export."""
