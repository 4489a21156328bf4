"""Postgres and NATS servers of a test's own, which it may crash and start again."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import closing, suppress

import nats

from tests.services import Process, free_port, program, wait_until


class Postgres:
    def __init__(self):
        self._programs, self._port = program("initdb").resolve().parent, free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self._port}/postgres"
        # Postgres refuses to run as root, and its own user cannot enter pytest's folders.
        self._user = "postgres" if os.geteuid() == 0 else None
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


class Nats:
    def __init__(self, folder):
        self._program, self._port, self.folder = program("nats-server"), free_port(), folder
        self.url = f"nats://127.0.0.1:{self._port}"

    def _listens(self):
        with suppress(OSError), closing(socket.create_connection(("127.0.0.1", self._port))):
            return True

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
        wait_until(self._listens)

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
