import json
import sys
from pathlib import Path

import pytest

from support import need


@pytest.fixture(params=["tsc", "typescript-language-server"])
def typescript(request, project):
    """A TypeScript project, under each of the two servers."""
    need(request.param)
    if request.param != "tsc":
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
