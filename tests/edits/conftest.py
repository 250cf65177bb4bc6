import json
import os
import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture
def needs():
    """Skip without a program, except in CI."""

    def check(program):
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")

    return check


@pytest.fixture(params=["tsc-native", "typescript-language-server"])
def typescript(request, project, needs):
    """A TypeScript project, under each of the two servers."""
    needs(request.param)
    if request.param != "tsc-native":
        project.configure(f'[servers.typescript]\ncommand = "{request.param}"\nargs = ["--stdio"]')
    options = {"strict": True, "allowJs": True, "noEmit": True, "module": "preserve", "lib": ["es5"]}
    return project.write({"tsconfig.json": json.dumps({"compilerOptions": options})})


@pytest.fixture
def meddle(project, tmp_path):
    """Serve Python through `meddler.py`, and give the function that writes its script."""
    script = tmp_path / "script.json"
    arguments = json.dumps([str(Path(__file__).with_name("meddler.py")), str(script)])
    project.configure(
        f"[servers.python]\ncommand = {json.dumps(sys.executable)}\nargs = {arguments}\ncompanions = []"
    )

    def write(replies, **more):
        script.write_text(json.dumps({"replies": replies, **more}))
        return script

    write({})
    return write
