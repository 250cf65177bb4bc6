"""The faults that no server reports, and that are errors of Truename's own."""
