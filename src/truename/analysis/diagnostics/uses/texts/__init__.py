"""The strings, templates and configs that a change leaves leading nowhere. No server is asked."""
