"""A service that lasts as long as a `with` block."""

import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from app.cli.exits import CommandError

LISTENING = "listening on "


@contextmanager
def temporary_service() -> Iterator[tuple[str, str]]:
    """Its URL and admin key. It has an empty folder, a free loopback port and no encoder."""
    key = secrets.token_urlsafe()
    with tempfile.TemporaryDirectory(prefix="tamiz-") as folder, tempfile.TemporaryFile("w+") as log:
        settings = {
            name: value for name, value in os.environ.items() if not name.upper().startswith("TAMIZ_")
        }
        settings |= {"TAMIZ_DATA_DIR": folder, "TAMIZ_ADMIN_KEY": key, "TAMIZ_ENCODER": "off"}
        # In its own folder, `-m app` cannot find an `app` of the user's.
        command = [sys.executable, "-m", "app", "serve", "--port", "0"]
        with subprocess.Popen(
            command, env=settings, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True
        ) as service:
            try:
                announcement = next((line for line in service.stdout or [] if LISTENING in line), None)
                if announcement is None:
                    log.seek(0)
                    raise CommandError(f"The temporary service did not start:\n{log.read()}")
                yield announcement.partition(LISTENING)[2].strip(), key
            finally:
                service.terminate()
