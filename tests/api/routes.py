"""Every operation of the API, from its schema."""

import re


def routes(api):
    """Every operation under /v1, with the role that it states and an example of its body.

    An event stream of all profiles is left out, since it answers any user and never ends.
    """
    schema = api.http.get("/openapi.json").json()
    for path, operations in schema["paths"].items():
        for method, operation in (
            operations.items() if path.startswith("/v1/") and path != "/v1/events" else ()
        ):
            model = re.search(r"schemas/(\w+)", str(operation.get("requestBody")))
            examples = schema["components"]["schemas"][model[1]].get("examples", [{}]) if model else [None]
            yield method.upper(), path.removeprefix("/v1"), operation.get("x-role"), examples[0]
