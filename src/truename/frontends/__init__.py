"""The faces of Truename: each parses a call and prints an answer. They know nothing of LSP."""
