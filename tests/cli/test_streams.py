"""Streams through the command."""

from pathlib import Path


def test_a_private_stream_from_first_file_to_deletion(admin, shell, shared_service):
    ana, bo = (
        shell(shared_service.url, admin.json("keys", "create", "user", "--user", name)["key"])
        for name in ("ana", "bo")
    )
    Path("news.csv").write_text("id,text\nprivate-1,The wheat harvest began\nprivate-2,A film premiere\n")
    ana("streams", "set", "desk", "--reader", "bo", "--retention", 30)
    ana("profiles", "set", "wheat", "wheat harvest", "--stream", "desk", "--member", "bo")
    assert "stays there" in ana("profiles", "set", "wheat", "--stream", "default", exits=2).stderr
    assert ana.json("import", "news.csv", "--profile", "wheat")["new"] == 2
    bo("import", "news.csv", "--stream", "ana/desk", exits=5)
    assert bo.json("stats", "--stream", "ana/desk")["documents"] == 2

    label = bo.json("feedback", "wheat", "yes", "private-1", "--user", "ana", "--note", "good")
    assert (label["by"], label["note"]) == ("bo", "good")
    assert bo.json("profiles", "list")["stream"] == "ana/desk"
    ana("profiles", "rename", "wheat", "grain")
    ana("export", "profile", "grain", "-o", "grain.jsonl")
    bo("streams", "set", "own")
    assert bo.json("profiles", "import", "grain.jsonl", "--stream", "own")["labels"] == 1

    hook = admin.json("webhooks", "add", "http://127.0.0.1:9/", "--stream", "ana/desk")
    assert admin.json("webhooks", "list", "--stream", "ana/desk")["id"] == hook["id"]
    ana("streams", "set", "desk", "--remove", "bo")
    assert "tamiz streams list" in bo("sources", "list", "--stream", "ana/desk", exits=4).stderr
    ana("streams", "delete", "desk", "--yes")
    assert {"user": "ana", "keys": 1, "profiles": 0, "streams": 0, "bytes": 0} in admin.lines("users", "list")
