import pytest

from truename.lsp import readiness
from truename.workspace.engine import Engine


@pytest.fixture
async def engine(project):
    """For what the tools do not show: sessions and the pool."""
    made = Engine(project.root)
    yield made
    await made.close()


@pytest.fixture
def impatient(monkeypatch):
    """An unknown server gets a quiet second at each start, which tests of other things need not wait for."""
    monkeypatch.setattr(readiness, "_QUIET_AT_START", 0.01)
