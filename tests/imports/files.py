import csv
import io

ABSTRACT = "Moss covered north-facing slate within four winters, and copper strips slowed it."
TITLE = "Moss growth on slate roofs of northern towns"


def table(*rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def send(api, name, *rows, **options):
    return api.call("POST", "/files", table(*rows), name=name, **options)


def outcome(result):
    return {
        name: result[name] for name in ("new", "merged", "revised", "duplicate", "rejected") if result[name]
    }


def paper(**fields):
    return {"Title": TITLE, "Abstract": "", "Year": 2024} | fields


def month(name, count=4):
    return [
        {"ID": number, "Title": f"{name} paper {number}", "Abstract": f"What {name} paper {number} found."}
        for number in range(1, count + 1)
    ]


def labelled(api, profile="p"):
    labels = api.get(f"/profiles/{profile}/labels", full=True)["items"]
    return {label["content"]["title"]: label["relevant"] for label in labels}


def size(api, **params):
    return api.get("/stats", **params)["documents"]


def undo(api, result):
    return api.call("POST", f"/imports/{result['id']}/undo")
