"""`crossnav episodes`, `eval` and `report` on a scan, through Habitat's worker."""

import json
from pathlib import Path

import psutil
from typer.testing import CliRunner

from crossnav.paths import share_dir
from crossnav_bridge.protocol import load_protocol
from crossnav_cli.main import app


def test_from_a_scan_to_the_report(stand_in, write_scan, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scene = f"scenes/{write_scan(tmp_path / 'scenes')}"
    mfmon = (share_dir() / "config/protocols/mfmon.yaml").read_text()
    Path("quick.yaml").write_text(mfmon.replace("640", "64").replace("1200", "4"))
    monkeypatch.setattr(
        "crossnav_bridge.generation.load_protocol", lambda: load_protocol("quick.yaml")
    )
    habitat = f"--sim habitat --habitat-python {stand_in()}"
    before = set(psutil.Process().children())
    for command in (
        f"episodes {scene} --count 1 --out set {habitat}",
        f"eval set --out run --scenes scenes --perception truth --protocol quick.yaml {habitat}",
        "report run --out report.html",
    ):
        assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
        assert set(psutil.Process().children()) <= before
    result = json.loads(Path("run/episodes/0.json").read_text())
    assert (result["simulator"], result["scene"]) == ("habitat", f"../{scene}")
    assert sum(stage["steps"] for stage in result["stages"]) == 4
