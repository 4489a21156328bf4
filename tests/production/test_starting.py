import sqlite3
from contextlib import closing, suppress

import httpx

from app.api.schemas.errors import ProblemOut
from tests.production.servers import Watched
from tests.services import free_port, wait_until


def test_a_start_says_what_it_waits_for_and_then_hands_over_its_port(tmp_path):
    port = free_port()
    with (
        closing(sqlite3.connect(tmp_path / "tamiz.db")) as blocker,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as http,
    ):

        def waits_for_the_database():
            with suppress(httpx.ConnectError):
                return "the database" in http.get("/readyz").text

        blocker.execute("BEGIN EXCLUSIVE")
        with Watched(tmp_path, "serve", "--no-worker", "--port", str(port)):
            wait_until(waits_for_the_database)
            page = http.get("/", headers={"Accept": "text/html"})
            assert "<p>It is waiting for the database" in page.text
            refusal = http.post("/v1/documents", content=b"x" * 20_000_000)
            assert refusal.headers["Content-Type"] == "application/problem+json"
            assert refusal.json() == ProblemOut(**refusal.json()).model_dump()
            for reply in page, refusal, http.head("/healthz"):
                assert (reply.status_code, reply.headers["Retry-After"]) == (503, "2")
            blocker.rollback()
            wait_until(lambda: http.get("/readyz").is_success, 300)
