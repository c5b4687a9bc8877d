"""Measuring the filter: folds, costs, replay and the papers' experiments."""
