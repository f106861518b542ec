"""Where the generated workflows get the action from."""

import hashlib
import io
import json
import re
import tomllib
import zipfile
from base64 import urlsafe_b64encode
from importlib.metadata import Distribution, distribution
from importlib.resources import files
from pathlib import Path

_PACKAGES = ("evalcard", "evalcard_templates")
_NOTIFY = 'extra == "notify"'
_WHEEL = "Wheel-Version: 1.0\nGenerator: evalcard\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def installed_from() -> str | None:
    """OWNER/REPOSITORY@COMMIT, if pip installed this copy from GitHub."""
    origin = json.loads(distribution("evalcard").read_text("direct_url.json") or "{}")
    place = re.search(r"[/@]github\.com[/:]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", origin.get("url", ""))
    commit = origin.get("vcs_info", {}).get("commit_id")
    return f"{place[1]}@{commit}" if place and commit else None


def local_action() -> dict[str, bytes]:
    """Build the files of a local action: its definition, its pinned dependencies and a wheel of this evalcard."""
    installed = distribution("evalcard")
    info = f"evalcard-{installed.version}.dist-info"
    members = {
        f"{package}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for package in _PACKAGES
        for folder in [Path(str(files(package)))]
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
    members[f"{info}/METADATA"] = _metadata(installed).encode()
    for name in ("entry_points.txt", "licenses/LICENSE"):
        if text := installed.read_text(name):
            members[f"{info}/{name}"] = text.encode()
    members[f"{info}/WHEEL"] = _WHEEL.encode()
    record = [f"{name},sha256={_digest(content)},{len(content)}\n" for name, content in members.items()]
    members[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return {
        "action.yml": members["evalcard_templates/starter/action.yml"],
        "constraints.txt": members["evalcard_templates/starter/constraints.txt"],
        f"evalcard-{installed.version}-py3-none-any.whl": wheel.getvalue(),
    }


def _metadata(installed: Distribution) -> str:
    requirements = installed.requires or []
    # An editable install runs today's code, but remembers the requirements of the day it was made.
    source = Path(__file__).parents[3] / "pyproject.toml"
    project = tomllib.loads(source.read_text(encoding="utf-8")).get("project", {}) if source.is_file() else {}
    if project.get("name") == "evalcard":
        extra = project["optional-dependencies"]["notify"]
        requirements = [*project["dependencies"], *(f"{each}; {_NOTIFY}" for each in extra)]
    lines = [
        "Metadata-Version: 2.1",
        *(f"{key}: {installed.metadata[key]}" for key in ("Name", "Version", "Requires-Python")),
        "Provides-Extra: notify",
        *(f"Requires-Dist: {each}" for each in requirements if "extra ==" not in each or _NOTIFY in each),
    ]
    return "\n".join(lines) + "\n"


def _digest(content: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
