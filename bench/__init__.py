"""Measurements beside the peers. See `python -m bench --help`."""
