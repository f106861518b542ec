"""Runs the generated files through act and gitlab-ci-local, on this machine and without containers."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import yaml

from tests.action.remote import hook
from tests.support import write

# What stands in for each of GitHub's actions: its inputs, its outputs and a script.
_STAND_INS = {
    "checkout@v7": (("persist-credentials",), (), 'cp -a "$CHECKOUT/." .'),
    "cache@v6/restore": (
        ("key", "path"),
        ("cache-hit",),
        '[ -d "$STORE/$key" ] || exit 0; cp -a "$STORE/$key" "$path"; echo cache-hit=true >> "$GITHUB_OUTPUT"',
    ),
    "cache@v6/save": (("key", "path"), (), 'cp -a "$path" "$STORE/$key"'),
    "upload-artifact@v7": (("name", "path", "retention-days"), (), 'cp -a "$path" "$STORE/artifact"'),
    "upload-pages-artifact@v5": (
        ("name", "path"),
        ("artifact_id",),
        'echo "artifact_id=$(upload "$GITHUB_API_URL/artifacts" "$path")" >> "$GITHUB_OUTPUT"',
    ),
}
_UPLOAD = (
    "import sys, urllib.request as web; print(web.urlopen(sys.argv[1], sys.argv[2].encode()).read().decode())"
)


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    reason = f"THE GENERATED FILES WERE NOT RUN: no {' or '.join(missing)}; .ci/run installs it"
    return pytest.mark.skipif(bool(missing), reason=reason)


class Machine:
    """Its pip is real but offline, and finds evalcard's dependencies where these tests do."""

    def __init__(self, folder):
        self.folder = folder
        self._installations = write(folder / "installations", "")
        borrowed = folder / "borrowed"
        borrowed.mkdir()
        for path in Path(yaml.__file__).parents[1].iterdir():
            if "evalcard" not in path.name:
                (borrowed / path.name).symlink_to(path)
        packages = Path(sysconfig.get_path("purelib", "venv", vars={"base": "$4"}))
        hook(
            folder / "bin/python3",
            f'[ "$3" = venv ] || exec "{sys.executable}" "$@"\n"{sys.executable}" "$@" --without-pip\n'
            f'echo "{borrowed}" > "{packages}/borrowed.pth"\necho >> "{self._installations}"',
        )
        hook(folder / "bin/upload", f'exec "{sys.executable}" -I -S -c "{_UPLOAD}" "$@"')

    @property
    def installations(self):
        return len(self._installations.read_text())

    def act(self, job, workflow, **secrets):
        own = job.environment
        variables = {
            key: value for key, value in own.items() if key.startswith("GITHUB_") and "EVENT" not in key
        }
        variables |= {
            "CHECKOUT": job.workspace,
            "STORE": self.folder,
            "ACTIONS_ID_TOKEN_REQUEST_URL": f"{own['GITHUB_API_URL']}/identity",
            "ACTIONS_ID_TOKEN_REQUEST_TOKEN": "request-token",
        }
        return self._run(
            job,
            *(
                "act",
                own["GITHUB_EVENT_NAME"],
                "--workflows",
                workflow,
                "--eventpath",
                own["GITHUB_EVENT_PATH"],
            ),
            *("--platform=ubuntu-latest=-self-hosted", "--container-daemon-socket=-", "--no-cache-server"),
            *("--action-offline-mode", "--no-skip-checkout"),
            *(f"--local-repository=actions/{name}={path}" for name, path in self._stand_ins().items()),
            *(f"--env={key}={value}" for key, value in variables.items()),
            *(f"--secret={key}={value}" for key, value in (secrets | {"GITHUB_TOKEN": "job-token"}).items()),
            ACT_DISABLE_VERSION_CHECK="1",
            DOCKER_HOST=f"unix://{self.folder}/no-docker",
        )

    def gitlab(self, job, variables, *names):
        return self._run(
            job,
            *("gitlab-ci-local", *names, "--force-shell-executor", "--shell-isolation", "--no-color"),
            f"--ignore-predefined-vars={','.join(variables)}",
            *(f"--variable={key}={value}" for key, value in variables.items()),
        )

    def _stand_ins(self):
        folders = {}
        for name, (inputs, outputs, script) in _STAND_INS.items():
            variables = {each: f"${{{{ inputs.{each} }}}}" for each in inputs}
            action = {
                "name": name,
                "description": "A stand-in.",
                "inputs": {each: {"description": each} for each in inputs},
                "outputs": {
                    each: {"description": each, "value": f"${{{{ steps.only.outputs.{each} }}}}"}
                    for each in outputs
                },
                "runs": {
                    "using": "composite",
                    "steps": [{"id": "only", "shell": "bash", "env": variables, "run": script}],
                },
            }
            write(self.folder / "actions" / name / "action.yml", yaml.safe_dump(action))
            repository = name.partition("/")[0]
            folders[repository] = self.folder / "actions" / repository
        return folders

    def _run(self, job, *command, **variables):
        """Returns whether it passed, and its log."""
        environment = {
            key: value for key, value in job.environment.items() if key.startswith(("GIT_", "HOME", "XDG"))
        }
        environment |= {
            "PATH": f"{self.folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "TMPDIR": str(self.folder),
            "PIP_NO_INDEX": "1",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_COMPILE": "0",
        }
        done = subprocess.run(
            command,
            cwd=job.workspace,
            env=environment | variables,
            input="",
            capture_output=True,
            encoding="utf-8",
        )
        log = done.stdout + done.stderr
        assert "Traceback" not in log, log
        return done.returncode == 0, log
