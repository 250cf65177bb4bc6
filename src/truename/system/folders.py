"""Where Truename keeps its own files. Never inside a checkout."""

from __future__ import annotations

import hashlib
import os
import re
from functools import lru_cache
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    return Path(os.environ.get("TRUENAME_CONFIG_DIR") or platformdirs.user_config_dir("truename", False))


def state_folder() -> Path:
    return Path(os.environ.get("TRUENAME_STATE_DIR") or platformdirs.user_state_dir("truename", False))


def project_folder(root: Path) -> Path:
    """The state of one real root. Two checkouts of the same name get different folders. Not created."""
    return _project_folder(state_folder(), root)


@lru_cache(maxsize=64)
def _project_folder(state: Path, root: Path) -> Path:
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
    return state / "projects" / f"{re.sub(r'[^A-Za-z0-9_-]', '_', root.name)[:32]}-{digest}"


def make_private(folder: Path) -> Path:
    """Create a folder that only this user can enter."""
    if not folder.parent.is_dir():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder
