import json
import sys
from pathlib import Path

import pytest

# Whether a linter is installed must not change what these tests see.
NO_LINTER = "[servers.python]\ncompanions = []\n"


@pytest.fixture
async def project(project):
    project.configure(NO_LINTER)
    return project


@pytest.fixture
def reporter(project, tmp_path):
    """Make `reporter.py` the server for `.toy` files. Gives the folder of its signals."""

    def configure(way, settings=""):
        arguments = [str(Path(__file__).with_name("reporter.py")), way, str(tmp_path)]
        server = (
            f"command = {json.dumps(sys.executable)}\nargs = {json.dumps(arguments)}\nextensions = ['.toy']"
        )
        project.configure(f"{settings}\n{NO_LINTER}[servers.toy]\n{server}\n")
        return tmp_path

    return configure
