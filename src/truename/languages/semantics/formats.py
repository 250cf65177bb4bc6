"""How the names of fields and of an enum's members become part of data outside the program."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from truename.languages.facet import Facet
from truename.syntax import Declaration, Site
from truename.syntax.destinations import Library
from truename.syntax.spelling import Template
from truename.text.document import Document


class Claim(NamedTuple):
    """A value whose type the code declares."""

    # Where the names of the calls and members that give the value stand, the last first.
    names: tuple[int, ...]
    # The checker takes the type for true, whatever it knows of the value.
    is_asserted: bool


class KeyUse(NamedTuple):
    """A string under which a mapping gets a value, or is asked for one."""

    writes: bool
    # The span of the value that it gets, or of the keyword or the target that takes what it gives.
    other_side: tuple[int, int] = (0, 0)


class Formats(Facet):
    module = "formats"

    # A call that turns any value into an outside format, or fills it from one, by the names of its fields.
    encoder_call: re.Pattern[str] | None = None
    # A call that makes data of the name of a value's type, as a pickle does to find that type again.
    object_encoder: re.Pattern[str] | None = None
    # Matches what precedes that on its line, if the name only goes into a message.
    message: re.Pattern[str] | None = None
    # Matches what precedes either call on its line, if only a log or a copy is made.
    stays_inside: re.Pattern[str] | None = None
    # The functions and members that turn an object into a mapping with the same keys.
    conversions: frozenset[str] = frozenset()
    # Matches code that does so by itself, whatever fields there are. Its last group is the object's name.
    made_a_mapping: re.Pattern[str] | None = None
    # Matches what precedes a type that is claimed for a value, unchecked.
    cast: re.Pattern[str] | None = None
    # With this, `syntax.destinations` reads the language, so that a value can be followed to an encoder.
    library: Library | None = None
    # A sentence that says how a field keeps its key when it is renamed.
    remedy = ""
    # Code that gives data from outside whichever type is claimed for it, unchecked.
    decoder_call: re.Pattern[str] | None = None
    # Matches code that takes a member of the enum OWNER by a computed name, or reads its members' names or
    # that of its MEMBER. A group `site` marks the place to show.
    enum_lookup = ""
    # The member of an enum's member that holds its name.
    enum_name = ""
    # Matches code that goes through the members of the enum OWNER, or takes one by its value.
    enum_listing = ""
    # Matches code that goes through the keys of the object OWNER, or takes a member by a computed one.
    key_listing = ""
    # Each matches code that goes through the fields of the group `value`, with a group `key` for their names.
    # An empty `value` is the code's own object. In place of `key`, `field` is what describes each field.
    value_listings: tuple[re.Pattern[str], ...] = ()
    # Matches code that goes through the methods of the group `value`, and takes their names.
    method_listing: re.Pattern[str] | None = None
    # Matches code that makes a value of the interface OWNER itself, from which a proxy can be built.
    type_as_value = ""
    # Matches code in a function that takes the name of that function.
    own_name: re.Pattern[str] | None = None
    # Each matches code that gives the group `value` a member for each key of some data.
    value_fillings: tuple[re.Pattern[str], ...] = ()
    # Each matches code that takes or sets the member of the group `value` whose name the group `name` holds.
    member_choices: tuple[re.Pattern[str], ...] = ()
    # Matches the start of an expression whose value a user gives, in a request or on the command line.
    user_input: re.Pattern[str] | None = None
    # Matches a decorator that gives its function such values as arguments.
    user_entry: re.Pattern[str] | None = None
    # The method that tells an object the name of the field in which a class's body puts it.
    naming_hook = ""
    # Matches code that may set the fields of an object from the keys of a mapping.
    filling_by_keys: re.Pattern[str] | None = None
    # A call of the function NAME whose keywords are the keys of a mapping.
    spreading_call = r"(?!)"
    # Matches code that merges one of the objects OWNER with others.
    merging = ""
    # Matches the names of libraries' macros that make keys of the names which they are given.
    keying_macro: re.Pattern[str] | None = None
    # Only reflection reaches a member by name, so it counts which of a library's functions get its type.
    needs_reflection = False
    # Matches code that takes the name of a class. Any group that matches is the class, or an object of it.
    # An empty one is the code's own object.
    type_name: re.Pattern[str] | None = None
    # Matches code that stores a function in a table, under the function's own name.
    keyed_by_name: re.Pattern[str] | None = None
    # Matches the declaration of the option `--NAME`, whose value a parser stores under that name.
    option = ""
    # Matches the head of a type that is built by another, whose name is group 1.
    builder: re.Pattern[str] | None = None
    # Matches any code at which data enters or leaves the program with the names of fields as its keys.
    exchange: re.Pattern[str] | None = None
    # Matches the code with which a method goes through the members of its own class.
    lists_itself: re.Pattern[str] | None = None
    # The member that holds a class's or a function's name; a pattern for a library that makes another of it.
    name_member = ""
    derived_name = ""
    # A class that a library stores has a field for each column.
    declares_columns = False
    # Matches the declaration of a field that has a column of its own, or a table.
    column: re.Pattern[str] | None = None
    # A keyword of a class's head by which a library may let a subclass ask to be stored, and a match for it.
    storing_keyword = ("", "")

    def type_names(self, document: Document) -> Iterable[re.Match[str]]:
        """Return the matches of `type_name` in a file."""
        return self.type_name.finditer(document.text) if self.type_name else ()

    def is_in_a_table(self, document: Document, member: Declaration) -> bool:
        """Return whether a member is one of its owner's own keys, as that of an enum or a namespace is."""
        return False

    def lists_table(self, document: Document, start: int, end: int) -> bool:
        """Return whether code makes data of the names of the members of the object in a span."""
        return False

    def computed_key(self, document: Document, start: int, end: int) -> str:
        """Return the expression by which code takes a member of the object in a span unchecked, or ""."""
        return ""

    def key_use(self, document: Document, string: Site) -> KeyUse | None:
        """Return how a string is used as the key of a mapping, if it is."""
        return None

    def only_writes_out(self, document: Document, name: int) -> bool:
        """Return whether the name is an encoder's or a log's, or that of a method which an encoder calls."""
        return False

    def may_convert_fields(self, document: Document, kind: Declaration) -> bool:
        """Return False for a type whose constructor is known to store each argument as it is."""
        return True

    def reports_caught(self, document: Document, name: re.Match[str], types: Collection[str]) -> bool:
        """Return whether a match of `type_name` makes data of the class of a caught error of some types."""
        return False

    def stored_values(self, document: Document) -> Iterable[tuple[int, int]]:
        """Return the spans of the values that a file keeps whole in a store which outlives the program."""
        return ()

    def takes_the_name_of(self, field: str, code: str) -> bool:
        """Return whether code does more with the name of a described field than reach it, or fail."""
        return True

    def makes_a_key_of_its_name(self, line: Sequence[tuple[Document, Declaration]]) -> bool:
        """Return whether a class, with its ancestors, does more with its field's name than store a value."""
        return False

    def quotes_argument(self, document: Document, macro: Declaration, position: int) -> bool:
        """Return whether a macro makes a string of the argument at a position, other than for a report."""
        return False

    def pastes(self, document: Document) -> Iterable[Template]:
        """Return the ways in which the macros of a file make a name of an argument."""
        return ()

    def printed(self, document: Document, declared: Declaration) -> re.Pattern[str] | None:
        """Return a pattern for the language's own text of a value, with a declaration as its group `name`."""
        return None

    def names_itself(self, document: Document, kind: Declaration) -> bool:
        """Return whether a type spells out the name that a library would otherwise derive from its own."""
        return False

    def reads_environment(self, document: Document, base: Declaration) -> bool:
        """Return whether a library's type fills the fields of its subtypes from environment variables."""
        return False

    def is_listed(self, document: Document, kind: Site) -> bool:
        """Return whether code takes the names of all the fields at a site of a type."""
        return False

    def reflects_on_fields(self, document: Document, function: Declaration) -> bool:
        """Return whether a library's function may go through the fields of whatever it is given."""
        return False

    def records_type_name(self, document: Document, function: Declaration) -> bool:
        """Return whether a library's function files whatever it is given under the name of its type."""
        return False

    def has_key_for(self, document: Document, member: Declaration, encoding: str) -> bool:
        """Return whether a member names its own key for the format that a line of code encodes."""
        return False

    def cast_of_literal(self, document: Document, key: int) -> int | None:
        """Return where the type stands to which the literal with a key at an offset is cast, if it is."""
        return None

    def spread_of_literal(self, document: Document, key: int) -> int | None:
        """Return where the literal that has a key at an offset is spread into a tag, by way of a variable."""
        return None

    def gives_back_its_argument(self, callee: str) -> bool:
        """Return whether a built-in function returns the object that it is given, or a copy."""
        return False

    def holders_of_key(self, document: Document, key: int) -> list[str]:
        """Return the keys around a literal's key, the nearest first, and then the variable that holds them.

        It is empty if no variable does.
        """
        return []

    def tags_given(self, document: Document, kind: Site, member: str) -> Iterable[Site]:
        """Return the tags into which a value is spread, with a member of the type that is declared for it."""
        return ()

    def replies(self, document: Document, member: Declaration) -> list[Site]:
        """Return the names of what a file's request handlers return, if a framework would encode a member."""
        return []

    def lists_fields(self, document: Document, kind: Declaration, *, builds: bool) -> bool:
        """Return whether a type goes through the fields of each type that extends it, or that it `builds`."""
        return False

    def is_encoded_by_name(self, document: Document, member: Declaration) -> bool:
        """Return whether an encoder would take a member's name for its key."""
        return False

    def is_decoded_by_name(self, document: Document, member: Declaration) -> bool:
        """Return whether a member gets its value from the key of its name, if its type is given data."""
        return False

    def is_guarded(self, document: Document, kind: Site) -> bool:
        """Return whether a site is the type that a function of the project's vouches for, after a test."""
        return False

    def takes_data(self, document: Document, kind: Site) -> bool:
        """Return whether a site of a type fills or indexes it by keys that are not written there."""
        return False

    def claims(self, document: Document, kind: Site) -> Iterable[Claim]:
        """Return the values whose type a site of that type declares, with no test at run time."""
        return ()

    def is_on_trust(self, claim: Claim, hover: str, types: Collection[str]) -> bool:
        """Return whether the hover of a library's member shows that it cannot know such a type."""
        return False

    def spreads_outside_data(self, document: Document, callee: Site) -> bool:
        """Return whether a call takes its keywords from a mapping that its file has decoded."""
        return False

    def makes_itself(self, document: Document, declared: Declaration) -> int | None:
        """Return where a type, or one of its methods, does so without naming the type, if it does."""
        return None

    def takes_any_type(self, head: str, parameter: str) -> bool:
        """Return whether the head of a function declares a parameter that accepts a value of any type."""
        return False

    def returns_any_type(self, head: str) -> bool:
        """Return whether the head of a function leaves the type of its result to each caller."""
        return False
