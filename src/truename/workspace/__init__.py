"""One project: its root, config, files, servers and edits. Knows nothing of presentation."""
