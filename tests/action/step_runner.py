"""Runs a workflow's or an action's steps in this process, where a test can set the clock and stage a race.

A night takes a tenth of the time that it does under act, which real_runners.py uses.
"""

import io
import os
import re
import runpy
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from unittest.mock import patch

import yaml

from tests.action.expressions import fill

ROOT = Path(__file__).parents[2]
_OWN_STEP = re.compile(r'"\$EVALCARD_PYTHON" -I -m evalcard\.action ([\w-]+)')


@dataclass
class Finished:
    failed_step: str | None = None
    used: dict = field(default_factory=dict)
    """The inputs of each step that uploaded something, by the action's name."""
    outputs: dict = field(default_factory=dict)
    needs: dict = field(default_factory=dict)
    refused_jobs: list = field(default_factory=list)
    log: str = ""
    summary: str = ""


def load(path):
    return _parse(Path(path).read_text(encoding="utf-8"))


# Every job reads the same few files, which took a tenth of its time.
_parse = cache(yaml.safe_load)


class StepRunner:
    """The installation is skipped, and the action's Python runs in this process and never waits."""

    def __init__(self, workspace, environment, api, *, secrets=None):
        self._workspace, self._environment, self._api = workspace, dict(environment), api
        self._context = {"github.token": "job-token", "strategy.job-index": "0"}
        self._context |= {f"secrets.{name}": value for name, value in (secrets or {}).items()}
        self.finished = Finished()

    def workflow(self, path, needs=None):
        """Given what an earlier attempt's jobs left as `needs`, only the jobs that need them are run again."""
        self._environment["GITHUB_WORKFLOW_REF"] = f"acme/agent/{path}@{self._environment['GITHUB_REF']}"
        self.finished.needs = dict(needs or {})
        for name, job in load(self._workspace / path)["jobs"].items():
            context = self._context | self.finished.needs
            if (needs and "needs" not in job) or fill(job.get("if", "true"), context) != "true":
                continue
            if "environment" in job and self._api.pages.is_guarded:
                self.finished.refused_jobs.append(name)
                continue
            self.grant(job["permissions"])
            self._steps(job["steps"], context, self._environment | {"GITHUB_JOB": name})
            for output, value in job.get("outputs", {}).items():
                self.finished.needs[f"needs.{name}.outputs.{output}"] = fill(value, context)

    def grant(self, permissions):
        self._api.permissions = permissions
        if permissions.get("id-token") == "write":
            self._environment["ACTIONS_ID_TOKEN_REQUEST_URL"] = (
                f"{self._api.address}/identity?api-version=2.0"
            )
            self._environment["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = "request-token"

    def action(self, folder, inputs, environment=None):
        action, context = load(folder / "action.yml"), dict(self._context)
        assert inputs.keys() <= action["inputs"].keys()
        for name, declared in action["inputs"].items():
            context[f"inputs.{name}"] = inputs.get(name, fill(declared["default"], context))
        environment = (environment or self._environment) | {"GITHUB_ACTION_PATH": str(folder)}
        passed = self._steps(action["runs"]["steps"], context, environment)
        self.finished.outputs = {
            name: fill(each["value"], context) for name, each in action["outputs"].items()
        }
        return passed, self.finished.outputs

    def _steps(self, steps, context, environment):
        all_passed = True
        for step in steps:
            condition = step.get("if", "true")
            if fill(condition, context) != "true" or not (all_passed or "cancelled()" in condition):
                continue
            given, variables = (
                {key: fill(value, context) for key, value in step.get(part, {}).items()}
                for part in ("with", "env")
            )
            if "uses" in step:
                passed, outputs = self._use(step["uses"].partition("@")[0], given, environment | variables)
            elif step.get("id") == "install":
                passed, outputs = True, {"python": sys.executable}
            else:
                passed, outputs = self._run(step["run"], environment | variables)
            context |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()}
            context[f"steps.{step.get('id')}.outcome"] = "success" if passed else "failure"
            if not passed and not step.get("continue-on-error"):
                all_passed = False
                self.finished.failed_step = self.finished.failed_step or step["name"]
        return all_passed

    def _use(self, name, given, environment):
        if name.startswith("./"):
            return self.action(self._workspace / name, given, environment)
        match name:
            case "actions/checkout":
                return True, {}
            case "actions/cache/restore":
                return True, {"cache-hit": "true"}
            case "actions/upload-artifact":
                self.finished.used[name] = given
                return True, {}
            case "actions/upload-pages-artifact":
                self.finished.used[name] = given
                return True, {"artifact_id": str(self._api.pages.upload(given["path"]))}
        raise AssertionError(f"nothing stands in for {name}")

    def _run(self, script, environment):
        output, summary = (Path(environment["RUNNER_TEMP"]) / name for name in ("output", "summary"))
        output.write_text("")
        summary.write_text("")
        environment = environment | {"GITHUB_OUTPUT": str(output), "GITHUB_STEP_SUMMARY": str(summary)}
        if own := _OWN_STEP.fullmatch(script):
            status, log = in_this_process(own[1], self._workspace, environment)
        else:
            command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
            done = subprocess.run(
                command, cwd=self._workspace, env=environment, capture_output=True, encoding="utf-8"
            )
            status, log = done.returncode, done.stdout + done.stderr
        self.finished.log += log
        self.finished.summary += summary.read_text(encoding="utf-8")
        found = re.findall(r"(?ms)^([\w-]+)(?:=([^\n]*)|<<(\w+)\n(.*?)\n\3)$", output.read_text())
        return status == 0, {name: plain or fenced for name, plain, _, fenced in found}


def in_this_process(step, workspace, environment):
    """Starting Python would cost more than the step itself."""
    with (
        chdir(workspace),
        patch.dict(os.environ, environment, clear=True),
        patch("sys.argv", ["evalcard.action", step]),
        patch("time.sleep"),
        redirect_stdout(io.StringIO()) as log,
        redirect_stderr(log),
    ):
        try:
            runpy.run_module("evalcard.action", run_name="__main__")
        except SystemExit as stop:
            return stop.code, log.getvalue()
