"""Languages and their servers, as data with rare named hooks. Knows nothing of features."""

from truename.languages.catalog import Catalog
from truename.languages.spec import Language, Server

__all__ = ["Catalog", "Language", "Server"]
