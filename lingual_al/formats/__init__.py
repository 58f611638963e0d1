"""Tables, TextGrids and ELAN files."""
