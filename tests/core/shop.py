"""A small Python project with a `src` layout."""

FILES = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "src/shop/__init__.py": 'from shop.cart import Cart, price_of\n\n__all__ = ["Cart", "price_of"]\n',
    "src/shop/cart.py": '''
        LIMIT = 10


        def price_of(item: str) -> int:
            """The price in cents."""
            return len(item)


        async def fetch(item: str) -> int:
            return price_of(item)


        class Base:
            def total(self) -> int:
                return 0


        class Cart(Base):
            currency = "EUR"

            def __init__(self, items: list[str]) -> None:
                self.items = items

            def total(self) -> int:
                """What is due."""
                return sum(price_of(item) for item in self.items)

            @property
            def size(self) -> int:
                return len(self.items)


        class Gift(Cart):
            def total(self) -> int:
                return super().total() + 1
        ''',
    "src/shop/api.py": """
        from collections import OrderedDict

        from shop.cart import Cart, fetch


        def checkout(cart: Cart) -> int:
            due = cart.total()
            return due


        async def quote(item: str) -> int:
            await fetch(item)
            return checkout(Cart([item]))


        CACHE = OrderedDict()
        """,
    "src/shop/jobs.py": """
        class Report:
            def total(self) -> int:
                return 1


        def nightly(order, report: Report):
            # The total is sent on.
            return order.total() + report.total()
        """,
    "tests/test_api.py": """
        from shop.api import quote


        async def test_quote():
            assert await quote("a")
        """,
}
