"""The proofs that an undecided site cannot mean the symbol."""
