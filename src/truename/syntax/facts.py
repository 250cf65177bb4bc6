"""What the syntax layer knows of a file. Every position is an offset into `Document.text`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Kind = Literal[
    "module", "namespace", "class", "interface", "struct", "enum", "type", "impl",
    "function", "method", "constructor", "property", "macro",
    "field", "enum_member", "constant", "variable",
]  # fmt: skip

TYPE_KINDS = frozenset({"class", "interface", "struct", "enum", "type"})
CALLABLE_KINDS = frozenset({"function", "method", "constructor", "property", "macro"})
FIELD_KINDS = frozenset({"field", "enum_member", "constant", "variable"})


@dataclass(frozen=True, slots=True)
class Base:
    """A type that a declaration extends or implements.

    `offset` is that of its last identifier: `Model` in `models.Model[T]`. A base that is computed,
    such as a call, has an empty `name`.
    """

    name: str
    offset: int


@dataclass(slots=True, eq=False)
class Declaration:
    name: str
    kind: Kind
    # Where the name starts.
    offset: int
    # The whole declaration, with its decorators, attributes, `export` and template head.
    start: int
    end: int
    # The head alone: no decorators and no body.
    signature: tuple[int, int]
    # Its docstring or the comment block above it, delimiters included.
    docs: tuple[int, int] | None = None
    # The names that lead to it, outermost first, written out or not: ("Conn",) for the Go method
    # `func (c *Conn) Close`, ("ns", "Foo") for `void Foo::bar() {}` inside `namespace ns`.
    scope: tuple[str, ...] = ()
    # Where the owner's name stands when the member is declared outside it: a Go receiver's type, the
    # `Foo` of `Foo::bar`, the type of a Rust `impl`.
    owner_offset: int | None = None
    parent: Declaration | None = field(default=None, repr=False)
    children: list[Declaration] = field(default_factory=list, repr=False)
    bases: tuple[Base, ...] = ()
    # Decorators, annotations and attributes, as dotted names without `@` or arguments.
    decorators: tuple[str, ...] = ()
    # A prototype, a forward declaration or an overload's signature: the body is elsewhere.
    prototype: bool = False
    # Others supply the behaviour: a member of an interface, protocol or trait, or an abstract one.
    abstract: bool = False
    # Declared inside a function's body.
    local: bool = False
    # The language calls it without spelling its name: dunders, operators, destructors, `main`.
    implicit: bool = False

    @property
    def qualified(self) -> str:
        return ".".join((*self.scope, self.name))

    @property
    def is_confined(self) -> bool:
        """Whether only the function around it can name it. A member of a local type goes with its objects."""
        return self.local and not (self.parent and self.parent.kind in TYPE_KINDS)


Role = Literal[
    "declaration",  # the name of a `Declaration`
    "binding",  # introduces a parameter, a local variable or the new name of an aliased import
    "call",  # is called or constructed, also as a decorator or a JSX tag
    "import",  # is imported or re-exported
    "keyword",  # names an argument or a key: `f(name=1)`, `{name: 1}`
    "use",  # any other identifier in code
    "export",  # a string in an export list (`__all__`)
    "string",  # a string that is exactly the word, or a dotted path that ends in it
    "prose",  # in a comment, or part of any other string
]
CODE_ROLES = frozenset({"declaration", "binding", "call", "import", "keyword", "use"})

# How the text around a word reads, where the word is no identifier.
Form = Literal[
    "prose",  # running text for people
    "path",  # a part of a file's path, or of a name with hyphens
    "name",  # a whole string, or an item of a list in one, that code passes on
    "stored",  # a whole string that is only assigned, returned or logged
    "key",  # a whole string that indexes data, or is compared
    "field",  # a placeholder in a format string or a route
    "expression",  # a part of a string or a config that reads as code: a call, a dotted path, a query
    "template",  # code in a template's tag or in a bound attribute
    "script",  # a call or a dotted name in a page, outside its template's tags
    "setting",  # the key of a config, or an environment variable
    "value",  # a whole value of a config
    "argument",  # a bare word among the arguments of a command
    "selector",  # a type's name in a rule of a style sheet
    "code",  # a directive, an import, or an example that is run
]


@dataclass(frozen=True, slots=True)
class Site:
    """One occurrence of a word."""

    word: str
    offset: int
    role: Role
    # For a member access, the source text before the dot or arrow, on one line and with arguments
    # elided: "self.model.objects", "super()", "get(...)". For the role `string`, the path before the word.
    receiver: str = ""
    # Where this occurrence gives the thing another name, and that name: `import word as other`,
    # `other = x.word`, `const {word: other} = x`, `using other = word`, `export default word` ("default").
    alias: tuple[str, int] | None = None
    # It is assigned to.
    write: bool = False
    # For the roles `string` and `prose`. An `argument` may also be an identifier of the shell's own.
    form: Form = "prose"


class Reading(NamedTuple):
    """How a word reads that is no identifier."""

    form: Form
    # The path that leads to the word, without the last separator: `shop.models` in `shop.models:Cart`. A dot
    # alone stands for an object that has no name there, such as the one that a template was given.
    receiver: str = ""

    def site(self, word: str, offset: int) -> Site:
        return Site(word, offset, "prose", self.receiver, form=self.form)


PROSE = Reading("prose")


@dataclass(frozen=True, slots=True)
class Import:
    """An import, include, re-export or `mod` statement, as written."""

    # "a.b", "..a", "./util", "net/http", "crate::a::b", "sys/types.h"
    module: str
    offset: int
    # What is taken from it, each with the name that it gets here. `*` is everything.
    names: tuple[tuple[str, str], ...] = ()
    # `#include <...>`
    system: bool = False
    # Inside a function, or for types only: it does not run when the file is loaded.
    deferred: bool = False
    # The inline modules that it stands in: ("tests",) inside Rust's `mod tests { ... }`.
    scope: tuple[str, ...] = ()
    # It makes a file part of this module, as `mod name;` does, and that file if an attribute names it.
    declares: bool = False
    file: str = ""
