"""Reading a study: its cue weights, their charts, and the tables and report made from them."""
