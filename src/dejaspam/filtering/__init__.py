"""The public `Filter`, its settings and its methods."""
