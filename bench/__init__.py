"""Measurements of Truename. `python -m bench` compares it with language servers, grep and its peers."""
