"""What only a process of its own can show."""

import json
import os
import subprocess
import sys
from pathlib import Path

import typer.main

from app.cli.exits import Exit
from app.cli.main import app

TAMIZ = [sys.executable, "-m", "app"]


def test_filter_answers_while_the_pipe_is_open_and_stores_nothing(tamiz, own_api):
    own_api.profile("p", description="pangolin scales seized", rules={"must": ["pangolin"]})
    stored = own_api.get("/stats")["documents"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*TAMIZ, "filter", "p"], env=os.environ | tamiz.environment, text=True, **pipes
    ) as process:
        print(
            '{"text": "Rates fall"}\n{broken\n{"id": "a", "text": "Pangolin scales seized"}',
            file=process.stdin,
            flush=True,
        )
        match = json.loads(process.stdout.readline())
        rest, complaints = process.communicate()
    assert (match["id"], rest, process.returncode) == ("a", "", Exit.REJECTED)
    assert "standard input, line 2" in complaints
    assert own_api.get("/stats")["documents"] == stored


def test_filter_ends_cleanly_when_its_reader_leaves(tamiz, own_api):
    own_api.profile("p", description="pangolin scales seized")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [*TAMIZ, "filter", "p"], env=os.environ | tamiz.environment, text=True, **pipes
    ) as process:
        process.stdout.close()
        print("Pangolin scales seized", file=process.stdin, flush=True)
        assert (process.wait(60), process.stderr.read()) == (1, "")


def test_the_demo_improves_and_leaves_nothing_behind(tmp_path):
    own = {
        "TAMIZ_DATA_DIR": str(tmp_path / "data"),
        "TAMIZ_DATABASE_URL": "nonsense",
        "TMPDIR": str(tmp_path),
    }
    done = subprocess.run([*TAMIZ, "demo", "--json"], env=os.environ | own, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    first, *_, last = map(json.loads, done.stdout.splitlines())
    assert last["f1"] > first["f1"] + 0.2
    assert list(tmp_path.iterdir()) == []


def test_help_imports_no_heavy_library():
    code = "import sys, app.cli.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"httpx", "pydantic", "numpy", "rich", "sqlalchemy", "chardet"} & set(loaded.split())


def test_the_manual_names_every_command():
    manual = (Path(__file__).parents[2] / "docs" / "cli.md").read_text()
    for name, command in typer.main.get_command(app).commands.items():
        for action in getattr(command, "commands", [""]):
            assert f"tamiz {name} {action}".strip() in manual
