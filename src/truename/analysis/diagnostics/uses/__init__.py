"""Which uses of the declarations that a change touches no server has judged."""
