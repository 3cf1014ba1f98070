import json

import pytest

from tests.support.engine import acactl, called


def test_each_format_gives_the_same_sum_without_pulumi(recorded):
    state = recorded("extended").decode()
    text = acactl(
        "cost", "-", "--format", "text", stdin=state, env={"PYTHONPROFILEIMPORTTIME": "1"}
    )
    page, data = (called("cost", "-", "--format", it, stdin=state) for it in ("markdown", "json"))
    cost = json.loads(data.stdout)
    assert cost["monthly"] == pytest.approx(sum(line["monthly"] for line in cost["lines"]))
    for done in (text, page):
        assert done.returncode == 0
        assert f"${cost['monthly']:,.2f} a month" in done.stdout
        assert "appconfiguration:ConfigurationStore has no prices" in done.stdout
    assert "pulumi" not in {line.rpartition("| ")[2].strip() for line in text.stderr.splitlines()}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        (b"\x1f\x8b\x08", "not JSON"),
        (b'{"version": 3, "deployment": {}}', "never deployed"),
    ],
)
def test_a_bad_file_exits_2_with_one_line(tmp_path, content, cause):
    file = tmp_path / "state.json"
    if content:
        file.write_bytes(content)
    done = called("cost", file)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
