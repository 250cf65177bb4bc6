"""What the text alone shows a change to have broken, mostly in strings and templates. No server is asked."""
