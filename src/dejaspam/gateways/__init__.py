"""Thin adapters between mail software and the filter."""
