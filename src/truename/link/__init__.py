"""The client's side of the daemon."""
