"""Each case is a file and its outline: kind, qualified name, flags, `:bases` and `@decorators`."""

import textwrap

import pytest

from truename import syntax
from truename.languages import Catalog

CASES = {
    "a.py": (
        """
        LIMIT = low = 1
        try:
            import fast
        except ImportError:
            def fast(): ...
        @registry.add("x")
        class Cart(models.Model[T], make(), metaclass=Meta):
            size: int = 0
            def __init__(this):
                this.size = 1
                this.items, this.total = [], 0
                this.items = None
                other.name = local = 1
                def inner(): ...
            @property
            def total(self): ...
            @total.setter
            def total(self, value): ...
            @abc.abstractmethod
            def pay(self): ...
            def __len__(self): ...
        class Reader(typing.Protocol):
            def read(self): ...
        class Colour(Enum):
            RED = 1
        type Pair[T] = tuple[T, T]
        """,
        """
        constant LIMIT
        variable low
        function fast
        class Cart :Model : @registry.add
        field Cart.size
        constructor Cart.__init__
        field Cart.items
        function Cart.__init__.inner local
        property Cart.total @property
        property Cart.total @total.setter
        method Cart.pay abstract @abc.abstractmethod
        method Cart.__len__ implicit
        class Reader :Protocol
        method Reader.read abstract
        enum Colour :Enum
        enum_member Colour.RED
        type Pair
        """,
    ),
    "a.ts": (
        """
        export default function () {}
        @Component({})
        export abstract class Cart<T> extends m.Base<T> implements Sized {
          @Input() size = 1;
          #hidden = () => 1;
          constructor(private readonly owner: string, plain: number) { this.other = 1; }
          @Get("a") get total() { return 1; }
          abstract pay(): void;
          add(): void;
          add(item?: T) { const local = 1, inner = () => 2; }
        }
        interface Sized extends Other<T> { size: number; grow(by: {step: 1}): void }
        export const make = async () => {}, helpers = { one() {}, two: () => 2, three: 3 };
        const Made = class { run() {} };
        enum Colour { Red, Blue = 2 }
        namespace A.B { export let inside = 1; }
        describe("x", () => { const skipped = 1; function nested() {} });
        """,
        """
        function default
        class Cart :Base :Sized @Component
        field Cart.size @Input
        method Cart.#hidden
        constructor Cart.constructor
        field Cart.owner
        property Cart.total @Get
        method Cart.pay abstract
        method Cart.add prototype
        method Cart.add
        function Cart.add.inner local
        interface Sized :Other
        field Sized.size abstract
        method Sized.grow abstract
        function make
        constant helpers
        method helpers.one
        method helpers.two
        class Made
        method Made.run
        enum Colour
        enum_member Colour.Red
        enum_member Colour.Blue
        namespace A.B
        variable A.B.inside
        function nested local
        """,
    ),
    "a.js": (
        """
        const {loaded} = require("./other");
        class Cart extends Base { constructor() { this.items = []; this.items = 1; } }
        Cart.prototype.total = function () {};
        exports.make = () => new Cart();
        """,
        """
        class Cart :Base
        constructor Cart.constructor
        field Cart.items
        method Cart.total
        function make
        """,
    ),
    "a.go": (
        """
        package db
        type Conn[T any] struct { a, b int; *sync.Mutex }
        type (
            Closer interface { io.Reader; Close() error }
            ID int
        )
        const First, _ = 1, 2
        var handler = func() { var local int }
        func (c *Conn[T]) Close() error { rows := []struct{ name string }{} }
        func init() {}
        """,
        """
        struct Conn :Mutex
        field Conn.a
        field Conn.b
        interface Closer :Reader
        method Closer.Close abstract
        type ID
        constant First
        variable handler
        method Conn.Close
        function init implicit
        """,
    ),
    "a.rs": (
        """
        mod other;
        #[derive(Debug)]
        pub struct Cart<T> { items: T }
        enum Colour { Red, Mixed { part: u8 } }
        trait Sized: Send { fn size(&self); }
        impl<T> fmt::Display for &shop::Cart<T> { fn fmt(&self) { let local = 1; } }
        impl Cart<u8> { const MOST: u8 = 1; }
        macro_rules! make { () => {} }
        cfg_net! {
            pub fn connect() {}
        }
        mod tests { #[tokio::test] async fn works() {} }
        """,
        """
        module other prototype
        struct Cart @derive
        field Cart.items
        enum Colour
        enum_member Colour.Red
        enum_member Colour.Mixed
        field Colour.Mixed.part
        interface Sized :Send
        method Sized.size abstract
        impl Cart :Display
        method Cart.fmt implicit
        impl Cart
        constant Cart.MOST
        macro make
        function connect
        module tests
        function tests.works @tokio.test
        """,
    ),
    "a.cc": (
        """
        #define TWICE(x) \\
            ((x) + (x))
        #define EMPTY
        WARNINGS_PUSH(4251)
        namespace shop::core { namespace {
        template <typename T> class SHOP_API Cart final : public base::Sized<T>, Other {
          Q_OBJECT
         public:
          explicit Cart(int size) : size_(size) { Helper local(size); }
          virtual ~Cart();
          SHOP_API virtual int* total() const LOCKS_EXCLUDED(lock_) MUST_USE = 0;
          operator bool() const;
          friend class Till;
          int size_ GUARDED_BY(lock_), (*hook)(int);
          enum class Colour { Red };
        };
        } }
        class SHOP_API Till;
        template <class T> void shop::Cart<T>::add(T item) {
        #if FAST
          if (quick(item)) {
        #else
          if (slow(item)) {
        #endif
          }
        }
        Till::Till() {}
        static ALWAYS_INLINE int WINAPI quick(int);
        DECLARE_FLAG(verbose);
        TEST(CartTest, Adds) { int local; }
        """,
        """
        macro TWICE
        macro EMPTY
        namespace shop.core
        class shop.core.Cart :Sized :Other
        constructor shop.core.Cart.Cart
        method shop.core.Cart.~Cart prototype implicit
        method shop.core.Cart.total prototype abstract
        method shop.core.Cart.operator bool prototype implicit
        field shop.core.Cart.size_
        field shop.core.Cart.hook
        enum shop.core.Cart.Colour
        enum_member shop.core.Cart.Colour.Red
        class Till prototype
        method shop.Cart.add
        constructor Till.Till
        function quick prototype
        function CartTest.Adds implicit @TEST
        """,
    ),
    "a.h": (
        """
        #ifdef __cplusplus
        extern "C" {
        #endif
        typedef struct node { struct node *new; } node_t;
        typedef struct { int class; } Plain;
        typedef int (*callback)(int);
        enum { ONE,
        #define ONE ONE
          TWO };
        extern int count;
        PublicAPI_FUNC(node_t *) first(int);
        LIB_API size_t (guarded) (int);
        PUBLIC(int)
        last(void) { return 1; }
        BOOL
        is_open(struct node *this);
        #ifdef __cplusplus
        }
        #endif
        """,
        """
        struct node
        field node.new
        type node_t
        field Plain.class
        struct Plain
        type callback
        enum_member ONE
        enum_member TWO
        variable count prototype
        function first prototype
        function guarded prototype
        function last
        function is_open prototype
        """,
    ),
    "A.java": (
        """
        @Entity public abstract class Cart<T> extends m.Base<T> implements Sized {
          static final int MOST = 1;
          Cart() { int local; }
          @Override abstract void pay();
          enum Colour { RED }
          record Pair(int left) {}
        }
        """,
        """
        class Cart :Base :Sized @Entity
        constant Cart.MOST
        constructor Cart.Cart
        method Cart.pay abstract @Override
        enum Cart.Colour
        enum_member Cart.Colour.RED
        class Cart.Pair
        field Cart.Pair.left
        """,
    ),
    "a.cs": (
        """
        namespace Shop.Core;
        [Serializable] public class Cart<T> : Base<T>, ISized {
          const int Most = 1;
          public int Total { get; set; }
          Cart() { var local = 1; }
          ~Cart() {}
        }
        interface ISized { void Grow(); }
        """,
        """
        namespace Shop.Core
        class Shop.Core.Cart :Base :ISized @Serializable
        constant Shop.Core.Cart.Most
        property Shop.Core.Cart.Total
        constructor Shop.Core.Cart.Cart
        method Shop.Core.Cart.~Cart implicit
        interface Shop.Core.ISized
        method Shop.Core.ISized.Grow abstract
        """,
    ),
    "a.kt": (
        """
        package shop
        typealias Items = List<Item>
        @Entity(name = "x")
        data class Cart<T>(@field:Id val id: Int, plain: Int) : Base<T>(plain), p.Sized, Named by name {
            constructor() : this(0, 0)
            companion object {
                const val MOST = 1
            }
            override val size: Int
                get() { val local = 1; return local }
            operator fun plus(other: Cart<T>) = other
            @Test fun `adds up`() { fun inner() {} }
        }
        interface Sized {
            val size: Int
        }
        enum class Colour { RED }
        class Options
        private constructor(internal val names: Array<out String>)
        fun Cart<*>.total() = 0
        val empty by lazy { Cart<Int>() }
        """,
        """
        type Items
        class Cart :Base :Sized :Named @Entity
        field Cart.id @Id
        constructor Cart.constructor implicit
        constant Cart.MOST
        property Cart.size
        method Cart.plus implicit
        method Cart.adds up @Test
        function Cart.adds up.inner local
        interface Sized
        field Sized.size abstract
        enum Colour
        enum_member Colour.RED
        class Options
        field Options.names
        function total
        variable empty
        """,
    ),
    "a.php": (
        """
        <p>text</p><?php
        namespace Shop\\Core;
        const MOST = 1;
        #[Entity(name: "x")]
        abstract class Cart extends \\Base\\Model implements Sized {
            use Counts;
            private static int $made = 0, $lost;
            public function __construct(private array $items, $plain) { $local = 1; }
            abstract function total(): int;
            function __toString() {}
        }
        enum Colour { case Red; }
        function money() {}
        """,
        """
        constant Shop.Core.MOST
        class Shop.Core.Cart :Model :Sized :Counts @Entity
        field Shop.Core.Cart.made
        field Shop.Core.Cart.lost
        constructor Shop.Core.Cart.__construct
        field Shop.Core.Cart.items
        method Shop.Core.Cart.total abstract
        method Shop.Core.Cart.__toString implicit
        enum Shop.Core.Colour
        enum_member Shop.Core.Colour.Red
        function Shop.Core.money
        """,
    ),
    "a.swift": (
        """
        @objc class Cart: Base<Int>, Sized {
          let size = 1
          var total: Int { let local = 1; return local }
          init() {}
        }
        protocol Sized { func grow() }
        extension Cart: Payable { func pay() {} }
        enum Colour { case red, blue }
        """,
        """
        class Cart :Base :Sized @objc
        field Cart.size
        property Cart.total
        constructor Cart.init
        interface Sized
        method Sized.grow abstract
        impl Cart :Payable
        method Cart.pay
        enum Colour
        enum_member Colour.red
        enum_member Colour.blue
        """,
    ),
    "a.sh": (
        """
        readonly MOST=1
        count=0
        count=1
        ONCE=1 run
        add-item() { local item=1; }
        """,
        """
        constant MOST
        variable count
        function add-item
        """,
    ),
    "a.lua": (
        """
        local M = {}
        function M.make() local inside = 1 end
        function M.Cart:total() end
        M.other = function() end
        """,
        """
        variable M
        function M.make
        method M.Cart.total
        function M.other
        """,
    ),
}


def document(path, text):
    return Catalog().document(path, textwrap.dedent(text).removeprefix("\n"))


def described(found):
    flags = [flag for flag in ("prototype", "abstract", "local", "implicit") if getattr(found, flag)]
    marks = [f":{base.name}" for base in found.bases] + [f"@{name}" for name in found.decorators]
    return " ".join((found.kind, found.qualified, *flags, *marks))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("path", CASES)
def test_outline(path, line_end):
    source, expected = CASES[path]
    file = Catalog().document(path, textwrap.dedent(source).replace("\n", line_end))
    found = syntax.declarations(file)
    assert [described(each) for each in found] == textwrap.dedent(expected).strip().split("\n")
    assert not syntax.has_errors(file)
    for each in found:
        assert file.text.startswith(each.name, each.offset)
        assert each.start <= each.signature[0] < each.signature[1] <= each.end
        assert each in (each.parent.children if each.parent else syntax.outline(file))
        assert syntax.declaration_at(file, each.offset) is (None if each.kind == "impl" else each)


@pytest.mark.parametrize("path", CASES)
def test_every_prefix_of_a_file_is_read(path):
    text = textwrap.dedent(CASES[path][0])
    for cut in range(0, len(text), 7):
        for broken in (text[:cut], text[:cut] + text[cut + 5 :]):
            file = Catalog().document(path, broken)
            for each in syntax.declarations(file):
                assert each.start <= each.offset < each.end <= len(broken)
            for site in syntax.identifiers(file, cut - 40, cut + 40):
                assert broken.startswith(site.word, site.offset)
            assert all(0 <= each.offset <= len(broken) for each in syntax.imports(file))


@pytest.mark.parametrize(
    ("path", "source", "whole", "signature", "docs"),
    [
        (
            "a.py",
            '@cache\nasync def it(a) -> int:\n    """One.\n\n    Two."""\n    # stray\n',
            '@cache\nasync def it(a) -> int:\n    """One.\n\n    Two."""',
            "async def it(a) -> int",
            "One.\n\nTwo.",
        ),
        (
            "a.ts",
            "// far\n\n/**\n * One.\n *   Two.\n */\nexport const it = (a) => a;\n",
            "export const it = (a) => a;",
            "export const it = (a) =>",
            "One.\n  Two.",
        ),
        ("a.go", "var a int // a's\nfunc it() {}\n", "func it() {}", "func it()", ""),
        (
            "a.go",
            "// One.\r\n// Two.\r\ntype it struct{}\r\n",
            "type it struct{}",
            "type it struct",
            "One.\nTwo.",
        ),
        (
            "a.rs",
            "//! Crate.\n/// One.\n#[inline]\npub fn it() {}\n",
            "#[inline]\npub fn it() {}",
            "pub fn it()",
            "One.",
        ),
        (
            "a.cc",
            "// One.\nAPI_ void it() LOCKS(m);\n",
            "API_ void it() LOCKS(m);",
            "API_ void it() LOCKS(m)",
            "One.",
        ),
        (
            "a.cc",
            "template <class T>\nstruct it {};\n",
            "template <class T>\nstruct it {};",
            "template <class T>\nstruct it",
            "",
        ),
        ("a.c", "/* One. */\n#define it(a) \\\n  a\n", "#define it(a) \\\n  a", "#define it(a)", "One."),
    ],
)
def test_spans(path, source, whole, signature, docs):
    file = Catalog().document(path, source)
    [found] = [each for each in syntax.declarations(file) if each.name == "it"]
    assert source[found.start : found.end] == whole
    assert source[slice(*found.signature)] == signature
    assert syntax.doc_text(file, found) == docs


def test_enclosing():
    file = document(
        "a.py",
        """
        one, two = first()
        class Cart:
            size = second()
            def __init__(self):
                self.items = third()
                def inner(): ...
                fourth()
        fifth()
        """,
    )
    around = {
        word: (found := syntax.enclosing(file, file.text.index(word))) and found.qualified
        for word in ("one", "two", "second", "items", "third", "fourth", "fifth")
    }
    method = "Cart.__init__"
    assert around == {
        "one": "one",
        "two": "two",
        "second": "Cart.size",
        "items": method,
        "third": method,
        "fourth": method,
        "fifth": None,
    }


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.go", "package a\nfunc (c *Cart) total() {}"),
        ("a.cc", "int shop::Cart<T>::total() {}"),
        ("a.rs", "impl Sized for Cart { fn total() {} }"),
    ],
)
def test_a_member_declared_outside_its_type_points_at_the_type(path, source):
    found = syntax.declaration_at(Catalog().document(path, source), source.index("total"))
    assert found.owner_offset == source.index("Cart")


def test_offsets_count_code_points():
    text = 'x = "😀\ud800\0"\r\x0c\rdef größe(): return größe  # \u2028 größe\r'
    file = Catalog().document("a.py", text)
    assert syntax.declarations(file)[1].offset == text.index("größe")
    assert [site.role for site in syntax.sites(file, "größe")] == ["declaration", "use", "prose"]
    assert syntax.ranges(file, text.index("ö"))[0] == ("identifier", text.index("größe"), text.index("()"))
    assert [name for name, *_ in syntax.ranges(file, text.index("ö"))[1:]] == [
        "function_definition",
        "module",
    ]


def test_deep_nesting_leaves_an_outline_that_can_be_recursed_over():
    file = Catalog().document("a.js", "function f(){" * 3000 + "}" * 3000)

    def depth(found):
        return 1 + max(map(depth, found.children), default=0)

    assert depth(syntax.outline(file)[0]) < 100
    assert len(syntax.declarations(file)) == len(syntax.sites(file, "f")) == 3000


def test_files_and_names():
    kind = Catalog().kind_of
    assert kind("a.h").family == kind("a.cc").family != kind("a.tsx").family == kind("a.js").family
    assert (syntax.supports(kind("a.zig")), syntax.supports(kind("py"))) == (False, False)
    assert syntax.outline(Catalog().document("a.zig", "fn f() void {}")) == []
    assert syntax.package(Catalog().document("a.go", "package db")) == "db"
    assert syntax.package(Catalog().document("A.java", "package a.b;")) == "a.b"
    assert syntax.has_errors(Catalog().document("a.py", "def ("))
    assert syntax.is_keyword(kind("a.go"), "func") and not syntax.is_keyword(kind("a.py"), "func")
    valid = [("a.py", "größe"), ("a.py", "match"), ("a.ts", "$a"), ("a.rs", "r#type"), ("a.c", "class")]
    invalid = [
        ("a.py", "$a"),
        ("a.py", "class"),
        ("a.ts", "1a"),
        ("a.go", "a b"),
        ("a.cc", "class"),
        ("a.kt", ""),
    ]
    assert [
        pair for pair in valid + invalid if syntax.is_identifier(Catalog().kind_of(pair[0]), pair[1])
    ] == valid


def test_a_function_that_the_loader_runs_is_implicit():
    text = "__attribute__((constructor)) static void boot(void) {}\nstatic void plain(void) {}\n"
    found = syntax.declarations(Catalog().document("a.c", text))
    assert {one.name: one.implicit for one in found} == {"boot": True, "plain": False}
