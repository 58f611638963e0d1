"""Reading, playing and resynthesising sound."""
