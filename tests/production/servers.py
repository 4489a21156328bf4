"""Postgres, PgBouncer and NATS servers of a test's own, which it may crash and start again."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress

import nats
import sqlalchemy as sa

from tests.services import Process, free_port, program, wait_until


def _unprivileged_user():
    """Postgres and PgBouncer refuse to run as root."""
    return "postgres" if sys.platform != "win32" and os.geteuid() == 0 else None


def listens(port):
    with suppress(OSError), closing(socket.create_connection(("127.0.0.1", port))):
        return True


class Postgres:
    def __init__(self):
        self._programs, self._port = program("initdb").resolve().parent, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        self._user = _unprivileged_user()
        # That user cannot enter pytest's folders.
        self._folder = tempfile.mkdtemp(prefix="tamiz-postgres-")
        if self._user:
            shutil.chown(self._folder, self._user)

    def _run(self, name, *arguments, check=True):
        command = [self._programs / name, "--pgdata", "data", *arguments]
        done = subprocess.run(command, user=self._user, cwd=self._folder, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr

    def start(self):
        options = f"-c port={self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self._run("pg_ctl", "start", "--log", "log", "--options", options)

    def kill(self):
        self._run("pg_ctl", "stop", "--mode", "immediate", check=False)

    def __enter__(self):
        self._run("initdb", "-U", "postgres", "--auth", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self._folder)


@contextmanager
def pgbouncer(url, folder):
    """The URL of a database behind a pooler in transaction mode, which hands out its sessions in turn."""
    server, port, user = sa.make_url(url), free_port(), _unprivileged_user()
    password = f"password={server.password}" if server.password else ""
    lines = [
        "[databases]",
        f"* = host={server.host} port={server.port or 5432} user={server.username} {password}",
        "[pgbouncer]",
        "listen_addr = 127.0.0.1",
        f"listen_port = {port}",
        "unix_socket_dir =",
        "auth_type = any",
        "pool_mode = transaction",
        "server_round_robin = 1",
    ]
    (folder / "pgbouncer.ini").write_text("\n".join(lines))
    command = [program("pgbouncer"), "--quiet", *(["--user", user] if user else []), folder / "pgbouncer.ini"]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: process.poll() is not None or listens(port))
            yield server.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
        finally:
            process.kill()


class Nats:
    def __init__(self, folder):
        self._program, self._port, self.folder = program("nats-server"), free_port(), folder
        self.url = f"nats://127.0.0.1:{self._port}"

    def start(self):
        options = [
            "--addr",
            "127.0.0.1",
            "--port",
            str(self._port),
            "--jetstream",
            "--store_dir",
            self.folder,
        ]
        self._process = subprocess.Popen([self._program, *options], stderr=subprocess.DEVNULL)
        wait_until(lambda: listens(self._port))

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def call(self, action):
        """Run a coroutine function of a JetStream context."""

        async def ignore(_):
            pass

        async def connected():
            options = {"error_cb": ignore, "max_reconnect_attempts": 1, "reconnect_time_wait": 0.1}
            async with await nats.connect(self.url, **options) as connection:
                return await action(connection.jetstream(timeout=10))

        return asyncio.run(connected())

    def publish(self, bodies, headers=None):
        async def each(jetstream):
            for body in bodies:
                await jetstream.publish("tamiz.documents", body, headers=headers or None)

        self.call(each)

    def count(self, stream):
        return self.call(lambda jetstream: jetstream.stream_info(stream)).state.messages

    def read(self, stream):
        async def every(jetstream):
            last = (await jetstream.stream_info(stream)).state.last_seq
            return [await jetstream.get_msg(stream, sequence + 1) for sequence in range(last)]

        return self.call(every)

    def drain(self):
        """Wait until every document is acknowledged. A crashed server may still keep some of those."""

        def is_drained():
            group = self.call(lambda jetstream: jetstream.consumer_info("tamiz_documents", "consumers"))
            return not group.num_pending and not group.num_ack_pending

        wait_until(is_drained)


class Watched(Process):
    """A `tamiz` command that is started without waiting, and whose log tells when it is ready."""

    def start(self):
        self._logged_before = self.log.stat().st_size if self.log.exists() else 0
        return super().start()

    def has_logged(self, words):
        assert self.process.poll() is None, self.log.read_text()
        return words.encode() in self.log.read_bytes()[self._logged_before :]

    def ready(self):
        words = {"serve": "is listening", "worker": "is running", "consume": "Consuming"}[self.arguments[0]]
        wait_until(lambda: self.has_logged(words), 300)
        return self
