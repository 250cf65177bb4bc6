"""Refactorings. Each only previews: it stores a plan, which the caller's own process may apply."""
