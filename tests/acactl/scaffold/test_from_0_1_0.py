"""A project that 0.1.0 made and its owner edited, against whatever the files hold today."""

import re
import subprocess

import pytest

from acactl.scaffold import origin
from tests.acactl.scaffold.test_upgrade import contents, write
from tests.support.engine import acactl
from tests.support.stacks import ROOT
from tools import archive

pytestmark = pytest.mark.programs

COMMIT = "2c09cb2"
ROLE = '    "Monitoring Reader": "43d0d8ad-25c7-4714-9337-8ba259a9fe05",\n'
EDITS = {
    "bootstrap/grants.py": ('c9fe",\n}', f'c9fe",\n{ROLE}}}'),
    "policy/rules.py": ('    "RouteServerSubnet",\n', '    "RouteServerSubnet",\n    "Ours",\n'),
    "Pulumi.prod.yaml": ("owner: AZE", "owner: payments"),
    "__main__.py": ("\nimport ", "\n# Ours.\nimport "),
}


def test_the_archive_is_what_0_1_0_s_own_init_writes():
    if subprocess.run(["git", "cat-file", "-e", COMMIT], cwd=ROOT, check=False).returncode:
        pytest.skip("This clone lacks the release's commit.")
    assert archive.release_at(COMMIT) == origin.archived("0.1.0")


def test_a_new_project_is_up_to_date(tmp_path):
    acactl("init", tmp_path)
    assert "is up to date" in acactl("upgrade", "-C", tmp_path).stdout


@pytest.mark.engine
def test_an_edited_crlf_checkout_keeps_its_edits_and_rehearses(tmp_path):
    files = origin.archived("0.1.0").files
    for name, (old, new) in EDITS.items():
        assert old in files[name]
        files[name] = files[name].replace(old, new, 1)
    del files[".github/workflows/drift.yml"]
    write(tmp_path, {name: text.replace("\n", "\r\n") for name, text in files.items()})
    before = contents(tmp_path)

    dry = acactl("upgrade", "--dry-run", "-C", tmp_path)
    assert contents(tmp_path) == before
    done = acactl("upgrade", "-C", tmp_path)
    assert done.stdout.partition("\n\n")[0] == dry.stdout.partition("\n\n")[0]
    conflicts = re.findall(r"(?m)^conflict +(\S+)", done.stdout)
    assert set(conflicts) <= {"bootstrap/grants.py", "policy/rules.py"}
    assert done.returncode == bool(conflicts)

    after = contents(tmp_path)
    assert ROLE.strip().encode() in after["bootstrap/grants.py"]
    assert b'"Ours",\r\n' in after["policy/rules.py"]
    assert all(after[name] == before[name] for name in ("Pulumi.prod.yaml", "__main__.py"))
    assert ".github/workflows/drift.yml" not in after
    for name in ("stack.schema.json", "policy/__main__.py", ".github/workflows/pull-request.yml"):
        assert (tmp_path / name).read_text() == (ROOT / name).read_text()

    for name in conflicts:
        write(tmp_path, {name: (ROOT / name).read_text()})
    assert "is up to date" in acactl("upgrade", "-C", tmp_path).stdout
    assert "Rehearsal of prod passed" in acactl("rehearse", "-C", tmp_path).stdout
