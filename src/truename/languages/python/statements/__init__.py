"""Edits of the statements by which modules import and export."""
