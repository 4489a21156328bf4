"""Streams through the command."""

from pathlib import Path

from tests.reviews.papers import export, reference


def test_a_private_stream_from_first_file_to_deletion(admin, shell, shared_service, server):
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

    hook = admin.json("webhooks", "add", server.serve("/hook"), "--stream", "ana/desk")
    assert admin.json("webhooks", "list", "--stream", "ana/desk")["id"] == hook["id"]
    ana("streams", "set", "desk", "--remove", "bo")
    assert "tamiz streams list" in bo("sources", "list", "--stream", "ana/desk", exits=4).stderr
    ana("streams", "delete", "desk", "--yes")
    assert {"user": "ana", "keys": 1, "profiles": 0, "streams": 0, "bytes": 0} in admin.lines("users", "list")


def test_a_review_from_its_start_to_its_report(tamiz):
    Path("one.ris").write_bytes(export(1) + reference("film", 0, abstract="Another.").encode())
    tamiz("reviews", "start", "crops", "wheat harvest")
    tamiz("import", "one.ris", "--stream", "crops", "--profile", "crops")
    best = tamiz.lines("queue", "crops")[0]["document"]["id"]
    tamiz("reviews", "decide", "crops", best, "exclude", "--reason", "Too old")
    assert tamiz.json("reviews", "papers", "crops", "--status", "excluded")["document"]["id"] == best
    merged = tamiz.lines("reviews", "duplicates", "crops")[-1]
    tamiz("reviews", "split", "crops", merged["document"], merged["id"])
    assert "1 of 7 records" in tamiz("reviews", "progress", "crops").stdout
    assert "Too old: 1" in tamiz("reviews", "report", "crops").stdout
    for name in "flow.svg", "decisions.csv":
        tamiz("reviews", "export", "crops", name)
        assert "Too old" in Path(name).read_text()
