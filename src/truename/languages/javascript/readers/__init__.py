"""Readers of single constructs of JavaScript, which the facets use."""
