import ast
import re

import pytest

from tests.support.engine import called
from tests.support.stacks import ROOT


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_text()
        for path in folder.rglob("*")
        if path.is_file()
    }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("init") / "my shop"
    done = called("init", folder)
    assert f"cd '{folder}'" in done.stdout
    return folder


def test_the_files_are_the_repositorys_own_but_for_the_import(project):
    written = contents(project)
    assert {"Pulumi.prod.yaml", "policy/rules.py", "bootstrap/Pulumi.yaml"} <= written.keys()
    assert "docs/services/cosmos.md" in written
    assert ".github/workflows/ci.yml" not in written
    del written[".aca-platform.json"]
    changed = {name for name, text in written.items() if text != (ROOT / name).read_text()}
    programs = {name for name in written if name.startswith("examples/") and name.endswith(".py")}
    assert programs
    assert changed == {"__main__.py", "requirements.txt", "tests/test_stack.py", *programs}


def test_nothing_imports_the_checkouts_name_for_the_components(project):
    imported = {
        getattr(node, "module", None) or node.names[0].name
        for file in project.rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    assert "aca_components" in imported
    assert "components" not in imported


def test_the_new_projects_docs_link_only_to_what_it_has(project):
    for page in project.glob("docs/**/*.md"):
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


@pytest.mark.parametrize("name", ["__main__.py", "policy"])
def test_a_file_in_the_way_stops_everything(tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = called("init", tmp_path)
    assert done.returncode == 2
    assert f"these exist: {tmp_path / name}." in done.stderr
    assert contents(tmp_path) == {name: "mine"}


def test_a_new_repositorys_gitignore_is_kept(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    assert called("init", ".", cwd=tmp_path).returncode == 0
    assert (tmp_path / ".gitignore").read_text() == "mine"
    assert (tmp_path / "Pulumi.yaml").is_file()
