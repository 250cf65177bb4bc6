"""Lines, encodings, columns, URIs, splicing and diffs. Pure: no files and no processes."""
