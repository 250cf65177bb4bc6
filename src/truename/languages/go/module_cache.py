"""Where the source of the modules that a `go.mod` requires lies on the disk."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

_REQUIREMENT = re.compile(r"(?m)^\s*(?:require\s+)?([^\s/]\S*)\s+(v\d\S*)[ \t]*(// indirect)?[^=\n]*$")
_REPLACEMENT = re.compile(r"(\S+)(?:[ \t]+v\d\S*)?[ \t]+=>[ \t]+(\S+)(?:[ \t]+(v\d\S*))?")


def folders_of(manifest: Path, variables: Mapping[str, str]) -> list[Path]:
    """Return the folder of each required module. That of a direct requirement is listed even if it is absent.

    The `go` command downloads an indirect one only if the build needs it.
    """
    text, vendor = manifest.read_text("utf-8", "replace"), manifest.parent / "vendor"
    replaced = {old: (new, version) for old, new, version in _REPLACEMENT.findall(text)}
    folders = []
    for name, required, is_indirect in _REQUIREMENT.findall(text):
        source, version = replaced.get(name, (name, required))
        if vendor.is_dir():
            folder = vendor / name
        elif version:
            folder = _cache(variables) / re.sub("[A-Z]", lambda c: f"!{c[0].lower()}", f"{source}@{version}")
        else:
            folder = (manifest.parent / source).resolve()
        if not is_indirect or folder.is_dir():
            folders.append(folder)
    return folders


def _cache(variables: Mapping[str, str]) -> Path:
    workspace = variables.get("GOPATH", "").split(os.pathsep)[0] or Path.home() / "go"
    return Path(variables.get("GOMODCACHE") or Path(workspace, "pkg", "mod"))
