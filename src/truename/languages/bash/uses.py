"""What a shell script can name of a program in another language."""

from __future__ import annotations

from truename.languages.semantics.uses import Uses


class BashUses(Uses):
    # A command is a program or a function of the shell. Its arguments may name anything.
    calls_foreign_code = False
