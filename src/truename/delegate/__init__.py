"""Handing a task to Google's Antigravity agent through its `agy` command, and checking what it did.

Nothing else in Truename imports this package at start-up, and it knows no language server.
"""
