"""One declaration per tool. Knows nothing of transports."""
