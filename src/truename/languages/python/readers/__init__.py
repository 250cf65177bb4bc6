"""Readers of single constructs of Python, which the facets use."""
