import pytest
from core.shop import FILES


@pytest.fixture
def shop(project):
    return project.write(FILES).commit()


@pytest.fixture
async def ws(shop):
    return await shop.open()
