"""Made-up stories on a few topics, the same for the same seed."""

import random

TOPICS = {
    "rates": "bank interest rates inflation governor lending bonds yields monetary policy deposit currency",
    "wheat": "wheat harvest grain farmers tonnes drought crop barley sowing silo export acreage",
    "football": "football striker league keeper penalty stadium coach transfer winger referee cup derby",
    "space": "rocket orbit satellite launch astronaut lunar telescope probe booster capsule crater payload",
    "health": "vaccine hospital patients doctors virus clinic trial nurses surgery symptoms dose infection",
    "film": "film director premiere actress cinema festival screenplay studio sequel trailer award scene",
}
_COMMON = "report week officials statement monday expected city group plans recent number major"
STORY = (
    "The central bank cut its main lending rate by a quarter point on Monday, the third cut this year, "
    "and said that inflation had eased faster than it expected. Bond yields fell, and lenders passed the "
    "cut on at once."
)


def text(topic, seed):
    rng = random.Random(f"{topic} {seed}")
    rare = [f"name{rng.randrange(400)}" for _ in range(4)]
    words = rng.choices(TOPICS[topic].split(), k=12) + rng.choices(_COMMON.split(), k=8) + rare
    rng.shuffle(words)
    return " ".join(words)


def story(topic, number, **fields):
    return {"id": f"{topic}-{number}", "text": text(topic, number), **fields}


def stream(count, start=0):
    """`count` stories of each topic, in turn."""
    return [story(topic, number) for number in range(start, start + count) for topic in TOPICS]


def verdicts(topic, stories):
    return {item["id"]: item["id"].startswith(topic) for item in stories}


PROBES = [text(topic, f"probe {number}") for number in range(2) for topic in TOPICS]
