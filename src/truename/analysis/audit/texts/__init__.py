"""What a string, a template or a config that spells a name is to the symbol of that name."""
