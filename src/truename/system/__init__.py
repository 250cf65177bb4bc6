"""All code that differs between Linux, macOS and Windows."""
