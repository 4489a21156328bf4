"""Kill a deployment's processes under load, and check that nothing acknowledged was lost or doubled.

Run it as `python -m tests.production.faults --database postgres --kills 50`.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import httpx

from app.settings import Settings
from app.storage import documents, streams
from app.storage.database import Database
from tests import news
from tests.production.load import Load, every_item
from tests.production.servers import Nats, Postgres, Watched
from tests.services import SECRET_KEY, Api, free_port, wait_until

OUTAGE_SECONDS = 2


def _schedule(rng, processes, servers, kills):
    """Every process in turn, in a new order each round, and each server once in 25 kills."""
    victims = [name for _ in range(kills) for name in rng.sample(list(processes), len(processes))][:kills]
    for name in list(servers) * max(1, kills // 25):
        victims.insert(rng.randrange(1, len(victims) + 1), name)
    return victims


def _await_running_job(load):
    load.call("POST", "/jobs", {"kind": "reindex"})
    wait_until(lambda: not (jobs := _active(load)) or any(job["state"] == "running" for job in jobs), 300)


def _active(load):
    return load.call("GET", "/jobs", state="active")["items"]


def _stored_texts(settings):
    with closing(Database(settings.database, SECRET_KEY)) as database, database.read() as connection:
        return {
            document.id: (stream.id, document.text)
            for stream in streams.every(connection)
            for document in documents.by_number(
                connection, range(stream.base, stream.last_arrival + 1)
            ).values()
        }


def _differing(one, other):
    return len(set(one) ^ set(other))


def _repeats(listed):
    return len(listed) - len(set(listed))


def _audit(load, apis, nats, settings):
    """How much was done, and how many faults of each kind there were."""
    faults, stored = Counter(), _stored_texts(settings)
    faults["documents lost or altered"] = _differing(stored.items(), load.texts.items())
    faults["documents miscounted"] = abs(
        sum(each["documents"] for each in load.call("GET", "/streams")["items"]) - len(stored)
    )
    messages = [json.loads(message.data) for message in nats.read("tamiz_matches")]
    matches = 0
    for round, topic in enumerate(news.TOPICS):
        given = {
            (id, yes) for (profile, id), yes in load.labels.items() if profile == topic and yes is not None
        }
        kept = [(i["document"], i["relevant"]) for i in every_item(load.call, f"/profiles/{topic}/labels")[0]]
        matched = [item["document"]["id"] for item in every_item(load.call, f"/profiles/{topic}/matches")[0]]
        published = [message["document"]["id"] for message in messages if message["profile"] == topic]
        first, second = (api.scores(topic, *news.PROBES) for api in apis)
        load.poll(round)
        matches += len(matched)
        faults["labels lost or altered"] += _differing(given, kept)
        faults["matches stored twice"] += _repeats(matched)
        faults["matches unlike the reply"] += _differing(load.told[topic], set(matched) - load.streamed)
        faults["matches published twice"] += _repeats(published)
        faults["matches not published"] += _differing(published, load.streamed.intersection(matched))
        faults["cursors that skipped or repeated"] += load.polled[topic] != matched
        faults["scores on which replicas differ"] += sum(
            abs(one - other) > 1e-3 for one, other in zip(first, second, strict=True)
        )
    faults["messages parked"] = nats.count("tamiz_parked")
    faults["replies of 500"] = load.refusals[500]
    done = {
        "documents": len(load.texts),
        "of them through NATS": len(load.streamed),
        "labels": len(load.labels),
        "matches": matches,
        "of them published": len(messages),
        "replies of 503": load.refusals[503],
        "jobs": dict(Counter(job["state"] for job in every_item(load.call, "/jobs")[0])),
    }
    return done, dict(faults)


def run(folder, database, kills, seed):
    rng = random.Random(seed)
    with ExitStack() as running:
        servers = {"NATS": running.enter_context(Nats(folder / "nats"))}
        if database == "postgres":
            servers["Postgres"] = running.enter_context(Postgres())
        url = servers["Postgres"].url if database == "postgres" else None
        ports = free_port(), free_port()
        commands = {f"API {port}": ["serve", "--no-worker", "--port", str(port)] for port in ports}
        processes = {
            name: running.enter_context(
                Watched(folder, *command, database_url=url, nats_url=servers["NATS"].url)
            )
            for name, command in (commands | {"worker": ["worker"], "consumer": ["consume"]}).items()
        }
        clients = (httpx.Client(base_url=f"http://127.0.0.1:{p}", timeout=60, trust_env=False) for p in ports)
        apis = [Api(running.enter_context(client)) for client in clients]
        for process in processes.values():
            process.ready()
        with Load(apis, servers["NATS"], seed) as load:
            for name in _schedule(rng, processes, servers, kills):
                victim = servers.get(name) or processes[name].ready()
                time.sleep(rng.uniform(0.2, 1))
                if name == "worker":
                    _await_running_job(load)
                print(f"Killing {name}", file=sys.stderr)
                victim.kill()
                time.sleep(OUTAGE_SECONDS if name in servers else 0)
                victim.start()
        for process in processes.values():
            process.ready()
        servers["NATS"].drain()
        wait_until(lambda: not _active(load), 300)
        for api in apis:
            wait_until(lambda api=api: api.http.get("/readyz").is_success)
        return _audit(load, apis, servers["NATS"], Settings(data_dir=folder, database_url=url))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    chosen, scratch = parser.parse_args(), Path(tempfile.mkdtemp(prefix="tamiz-faults-"))
    print(f"Data and logs are in {scratch}", file=sys.stderr)
    done, faults = run(scratch, chosen.database, chosen.kills, chosen.seed)
    print(json.dumps({"done": done, "faults": faults}, indent=2))
    sys.exit(any(faults.values()))
