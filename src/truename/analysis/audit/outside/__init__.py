"""The uses of a symbol that no text of the project shows: by libraries, and by data from outside."""
