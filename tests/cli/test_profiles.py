from pathlib import Path

import pytest


def test_set_changes_only_what_is_named(tamiz):
    tamiz(
        "profiles",
        "set",
        "p",
        "wheat",
        "--goal",
        "recall=0.9",
        "--never",
        "beer",
        "--example",
        "Wheat ripens",
    )
    changed = tamiz.json("profiles", "set", "p", "--must", "harvest", "--example", "")
    assert (changed["description"], changed["goal"], changed["examples"]) == ("wheat", {"recall": 0.9}, [])
    assert (changed["rules"]["must"], changed["rules"]["never"]) == (["harvest"], ["beer"])


def test_a_table_of_profiles_loads_around_its_bad_rows(tamiz):
    Path("interests.csv").write_text(
        "Interests\n\nID;Description;Goal;Never;Owner\n"
        'wheat;wheat harvests;Recall 90%;"beer; whisky";x\noil;crude oil;per day 20;;\n'
        "odd;x;precision=8;;\noil;again;;;\na/b;x;;;\nvague;x;good;;\n"
    )
    result = tamiz("profiles", "load", "interests.csv", exits=3)
    assert result.stdout == "Read 6: 2 set, 4 rejected.\n"
    assert all(f"line {line}: " in result.stderr for line in (6, 7, 8, 9))
    assert "'Owner' is not a setting" in result.stderr
    wheat, oil = tamiz.lines("profiles", "list")
    assert (wheat["goal"], wheat["rules"]["never"]) == ({"recall": 0.9}, ["beer", "whisky"])
    assert (oil["description"], oil["goal"]) == ("crude oil", {"per_day": 20})


def test_a_list_of_profiles_loads_for_another_user(tamiz, admin):
    tamiz("profiles", "set", "p", "tin mines", "--never", "cans, tinned", "--half-life", "30")
    listed = tamiz("profiles", "list", "--json").stdout
    assert admin("profiles", "load", "-", "--user", "heir", input=listed).stderr == ""
    copy = admin.json("profiles", "show", "p", "--user", "heir")
    assert (copy["rules"]["never"], copy["half_life_days"]) == (["cans, tinned"], 30)


def test_silent_profiles_are_picked_out(tamiz, own_api):
    own_api.profile("quiet", description="zither", rules={"must": ["zither"]})
    own_api.post(*(f"filler item {number}" for number in range(120)))
    own_api.profile("young", description="zither")
    assert [profile["id"] for profile in tamiz.lines("profiles", "list", "--only", "silent")] == ["quiet"]


def test_feedback_start_over_and_undo(tamiz, own_api):
    own_api.profile("p")
    own_api.post(*({"id": f"https://example.org/{name}", "text": name} for name in "abc"))
    tamiz("feedback", "p", "yes", "https://example.org/a", "https://example.org/b")
    tamiz("feedback", "p", "no", "https://example.org/c")
    tamiz("feedback", "p", "withdraw", "https://example.org/b")
    assert "1 relevant, 1 irrelevant" in tamiz("stats", "p").stdout
    assert tamiz.json("profiles", "start-over", "p", "--before", "2020-01-01") == {"labels": 0}
    assert tamiz.json("profiles", "start-over", "p") == {"labels": 2}
    assert tamiz.json("stats", "p")["labels"] == {"relevant": 0, "irrelevant": 0}
    assert "its 2 labels" in tamiz("profiles", "delete", "p", input="n\n", exits=1).stderr
    tamiz("profiles", "start-over", "p", "--undo")
    assert tamiz.json("stats", "p")["labels"] == {"relevant": 1, "irrelevant": 1}


def test_feedback_from_a_file_leaves_the_documents_alone(tamiz, own_api):
    own_api.profile("p")
    own_api.post({"id": "sheet-1", "text": "kept"}, {"id": "sheet-2", "text": "unjudged"})
    Path("done.csv").write_text("id,text,Relevant\nsheet-1,edited,Y\nsheet-2,,\nsheet-9,,n\n,,y\n")
    result = tamiz("feedback", "p", "--file", "done.csv", exits=3)
    assert result.stdout == "Labels: 1 given, 2 rejected.\n"
    assert "line 4" in result.stderr
    assert own_api.document("sheet-1")["text"] == "kept"


def test_feedback_from_a_file_without_labels_says_so(tamiz, own_api):
    own_api.profile("p")
    Path("done.jsonl").write_text('{"id": "sheet-1", "Verdict": "y"}\n')
    assert "--column relevant=NAME" in tamiz("feedback", "p", "--file", "done.jsonl").stderr


def test_deleting_asks_first(tamiz):
    tamiz("profiles", "set", "p")
    tamiz("profiles", "delete", "p", input="n\n", exits=1)
    tamiz("profiles", "show", "p")
    tamiz("profiles", "delete", "p", "--yes")
    assert "tamiz profiles set" in tamiz("profiles", "show", "p", exits=4).stderr


@pytest.mark.parametrize(
    "command", [["matches", "p"], ["queue", "p"], ["profiles", "list"], ["profiles", "show", "p"]]
)
def test_text_is_neither_markup_nor_escapes(tamiz, own_api, tmp_path, command):
    text = "[bold]quokka[/] :smile: \x1b[2J\x9b\u202e wombat"
    own_api.profile("p", description=text)
    own_api.post({"id": tmp_path.name, "title": text})
    printed = tamiz(*command).stdout
    assert "[bold]quokka[/] :smile:" in printed
    assert not set(printed) & set("\x1b\x9b\u202e")


def test_preview_and_why_show_what_decides(tamiz, own_api):
    own_api.post({"id": "why-1", "title": "Narwhal tusks measured"})
    assert "why-1" in tamiz("profiles", "preview", "narwhal tusks measured", "--limit", "200").stdout
    own_api.profile("p", description="narwhal")
    assert "narwhal" in next(
        line for line in tamiz("why", "p", "why-1").stdout.splitlines() if "terms for" in line
    )


def test_a_job_trains_a_version_that_can_be_rolled_back(tamiz):
    rows = [f"{'wheat rye barley' if n % 2 else 'steel iron zinc'} batch{n},{n % 2}\n" for n in range(40)]
    tamiz("import", "-", "--profile", "p", input="text,relevant\n" + "".join(rows))
    job = tamiz.json("jobs", "start", "rbf", "p", "--promote", "always")
    assert "rbf" in tamiz("profiles", "versions", "p").stdout
    assert (job["state"], tamiz.json("stats", "p")["serving"]) == ("succeeded", "rbf")
    assert job["id"] in tamiz("jobs", "list").stdout
    assert tamiz.json("profiles", "rollback", "p")["serving"] == "adaptive"
    assert (
        "no parameter 'colour'" in tamiz("jobs", "start", "rbf", "p", "--param", "colour=2", exits=2).stderr
    )
