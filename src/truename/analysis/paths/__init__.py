"""What leads to a file without importing it: paths and globs in any text."""
