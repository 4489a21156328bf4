"""The docs keep up with the product."""

import importlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from app.settings import Settings
from tests.services import Service

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_every_setting_is_documented():
    documented = re.findall(r"^\| `TAMIZ_(\w+)`", (ROOT / "docs/settings.md").read_text(), re.MULTILINE)
    assert sorted(documented) == sorted(map(str.upper, Settings.model_fields))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_readmes_curl_session_works(tmp_path):
    (session,) = (block for block in PAGES[0].read_text().split("```") if "curl" in block and "KEY=" in block)
    with Service(tmp_path / ".local/share/tamiz", "--no-worker", admin_key=None) as service:
        script = session.removeprefix("sh").replace("http://127.0.0.1:8000", service.url)
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
        done = subprocess.run(
            ["bash", "-ec", script], env=environment, capture_output=True, text=True, check=True
        )
    _, posted, _, stats = map(json.loads, done.stdout.splitlines())
    assert [bool(result["matches"]) for result in posted["results"]] == [True, False]
    assert (stats["labels"]["relevant"], stats["delivered"]) == (1, 1)


def test_the_dockerfile_imports_what_exists():
    imports = re.findall(r"from (app[\w.]+) import (\w+)", (ROOT / "Dockerfile").read_text())
    assert imports
    assert all(hasattr(importlib.import_module(module), name) for module, name in imports)
