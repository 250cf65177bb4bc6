"""Values that are followed forwards, and what reads their names where they arrive."""
