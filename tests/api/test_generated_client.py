"""A client that openapi-python-client generates from the schema works.

The generator cannot share an environment with Tamiz, so OPENAPI_GENERATOR names its command.
"""

import importlib
import json
import os
import shlex
import subprocess

import pytest

from tests import news
from tests.services import ADMIN_KEY, on_sqlite


@on_sqlite
def test_a_generated_client_does_a_developers_job(api, tmp_path, monkeypatch):
    if not (generator := os.environ.get("OPENAPI_GENERATOR")):
        pytest.skip("OPENAPI_GENERATOR is not set")
    (tmp_path / "openapi.json").write_text(json.dumps(api.http.get("/openapi.json").json()))
    (tmp_path / "config.yaml").write_text("post_hooks: []")
    options = "generate --path openapi.json --meta none --output-path made --config config.yaml"
    done = subprocess.run(
        [*shlex.split(generator), *options.split()], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "will not be generated" not in done.stdout + done.stderr
    monkeypatch.syspath_prepend(tmp_path)
    models, client = importlib.import_module("made.models"), importlib.import_module("made").Client("")
    api.http.headers.update({"Authorization": f"Bearer {ADMIN_KEY}"})
    client.set_httpx_client(api.http)

    def call(operation, *arguments, **options):
        reply = importlib.import_module(f"made.api.{operation}").sync_detailed(
            *arguments, client=client, **options
        )
        assert reply.status_code < 300, reply.content
        return reply.parsed

    call("streams.put_stream", "acme", body=models.StreamIn(retention_days=30))
    assert call("streams.patch_stream", "acme", body=models.StreamIn()).retention_days == 30
    wanted = models.ProfileIn(
        stream="acme",
        description="wheat harvest",
        goal=models.GoalSettings(recall=0.9),
        model=models.ProfileInModel.CENTROID,
    )
    made = call("profiles.put_profile", "wheat", body=wanted)
    patched = call(
        "profiles.patch_profile", "wheat", body=models.ProfilePatch(half_life_days=7), if_match=made.etag
    )
    assert (patched.goal.recall, patched.model, patched.description) == (0.9, "centroid", "wheat harvest")
    assert call("profiles.put_profile", "plain", body=models.ProfileIn()).goal == "balanced"

    batch = models.BatchIn([*(models.NewDocument(**story) for story in news.stream(2)), models.NewDocument()])
    results = call("documents.post_documents", body=batch, stream="acme").results
    assert (results[0].status, results[-1].error.status) == ("new", 422)
    assert call("feedback.post_feedback", body=models.Feedback("wheat", "wheat-0", True)).teaches
    assert call("matches.list_all_matches").items[0].stream == "default/acme"
    assert call("reading.get_profile_stats", "wheat").labels.relevant == 1
    assert call("reading.get_queue", "wheat").items[0].document.id == "wheat-1"
    assert call("reading.explain", "wheat", body=models.ReasonsIn("wheat-1")).terms_for
    assert len(call("profiles.list_profiles").items) == 2
