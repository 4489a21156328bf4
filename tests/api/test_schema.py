"""Requests made up from the OpenAPI schema get no 500, and no reply outside the schema.

Set SCHEMA_EXAMPLES for a longer search.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import news
from tests.services import ADMIN_KEY, POSTGRES, Service

HOOKS = Path(__file__).with_name("schema_hooks.py")
EXAMPLES = os.environ.get("SCHEMA_EXAMPLES", "4")
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Made-up ids mostly get 404, so the routes of a profile are pointed at one that exists and stays.
CONFIG = """
[[operations]]
include-path-regex = "^/v1/profiles/(?!.*/events$)"
exclude-method = "DELETE"
parameters = { "path.id" = "rates", "query.user" = "default" }

# An event stream would never end.
[[operations]]
include-name = ["DELETE /v1/profiles/{id}", "GET /v1/profiles/{id}/events"]
parameters = { "query.user" = "nobody" }

[[operations]]
include-name = "GET /v1/events"
enabled = false
"""


@pytest.fixture
def database_url(request):
    """Postgres where there is one: it is the stricter about what it stores."""
    return request.getfixturevalue("postgres_url") if POSTGRES else None


def test_replies_keep_to_the_schema(taught, tmp_path, database_url):
    taught.post({"id": "wire-1", "text": news.text("rates", 0)})
    (tmp_path / "schemathesis.toml").write_text(f"hooks = {str(HOOKS)!r}\n{CONFIG}")
    # Without a worker, no made-up URL is ever fetched or called.
    with Service(
        tmp_path, "--no-worker", database_url=database_url, allowed_networks="127.0.0.1/32"
    ) as service:
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{service.url}/openapi.json",
            "--seed",
            "1",
        ]
        command += ["--header", f"Authorization: Bearer {ADMIN_KEY}", "--checks", CHECKS]
        command += [
            "--phases",
            "examples,fuzzing",
            "--max-examples",
            EXAMPLES,
            "--suppress-health-check",
            "all",
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr + service.log.read_text()[-3000:]
        assert service.api.get("/stats")["arrivals"] > 121
        assert all(
            "//127.0.0.1" in source["url"] for source in service.api.get("/sources")["items"] if source["url"]
        )
