"""Drives the real engine, and the real command."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir, nullcontext
from unittest import mock

import pytest

from acactl import cli
from acactl.project import Project
from acactl.rehearsal import formats, run
from acactl.rehearsal.sandbox import sandbox
from acactl.stack_file import StackFile

from .stacks import ROOT, write


def acactl(*arguments, cwd=ROOT, env=None, stdin=None):
    return subprocess.run(
        [sys.executable, "-m", "acactl", *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )


def called(*arguments, cwd=ROOT, stdin=""):
    """As `acactl`, but in this process, which has its modules loaded already."""
    argv = ["acactl", *map(str, arguments)]
    out, err = io.StringIO(), io.StringIO()
    with (
        chdir(cwd),
        mock.patch("signal.signal"),
        mock.patch.multiple(
            sys,
            argv=argv,
            stdin=io.TextIOWrapper(io.BytesIO(stdin.encode())),
            stdout=out,
            stderr=err,
        ),
        pytest.raises(SystemExit) as ended,
    ):
        cli.main()
    return subprocess.CompletedProcess(argv, ended.value.code, out.getvalue(), err.getvalue())


def runbook(title):
    """The commands of its shell blocks, as a shell without comments reads them."""
    section = (ROOT / "docs/runbooks.md").read_text().partition(f"\n## {title}\n")[2]
    blocks = re.findall(r"```sh\n(.*?)```", section.partition("\n## ")[0], re.DOTALL)
    lines = (shlex.split(line) for line in "".join(blocks).splitlines())
    return [line for line in lines if line[0] in ("pulumi", "acactl")]


def load(box, settings, folder=ROOT):
    box.load(Project.at(folder), StackFile.read(write(box.root / "settings.yaml", settings)))


def plan_and_apply(box):
    """The steps of an `up` that followed its saved plan."""
    planned = box.engine.operation("preview", "--save-plan", "plan.json")
    assert planned.errors == []
    applied = box.engine.operation("up", "--yes", "--skip-preview", "--plan", "plan.json")
    assert applied.errors == []
    return planned.steps, applied.steps


def rehearse_and_refresh(file=None, folder=ROOT):
    """The JSON report of a rehearsal, whose deployment must then survive a refresh."""
    project = Project.at(folder)
    stack, file = project.choose(None, file)
    with sandbox(stack) as box, mock.patch.object(run, "sandbox", lambda _: nullcontext(box)):
        report = run.rehearse(project, stack, file)
        assert report.ok, formats.as_json(report)
        drift = box.engine.operation("preview", "--refresh")
    assert (drift.errors, [(step.logical_name, step.changed) for step in drift.steps]) == ([], [])
    return json.loads(formats.as_json(report))


def copy_project(folder):
    """The program in a folder that a test may edit."""
    shutil.copytree(ROOT / "components", folder / "components")
    for name in ("Pulumi.yaml", "__main__.py"):
        shutil.copy(ROOT / name, folder)
    return folder


def write_project(folder, program):
    """A hand-written program, with one stack."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Pulumi.yaml").write_text("name: aca-platform\nruntime: python\n")
    (folder / "Pulumi.prod.yaml").write_text("config:\n  azure-native:location: westeurope\n")
    (folder / "__main__.py").write_text(program)
    return folder
