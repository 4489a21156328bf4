"""Print the figures of docs/quality.md.

uv run --group benchmarks python -m benchmarks.quality CORPUS_FOLDER
"""

import os

# NumPy reads this when it is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
from pathlib import Path

from benchmarks.embeddings import CACHE
from benchmarks.quality.experiments import EXPERIMENTS, run
from benchmarks.quality.systems import KINDS, Systems
from core.hyperparameters import HAND_SET


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the corpora that docs/quality.md lists")
    parser.add_argument(
        "--only", action="append", choices=EXPERIMENTS, help="one experiment; may be repeated"
    )
    parser.add_argument("--corpus", action="append", help="a file's name without .jsonl.gz; may be repeated")
    described = "; ".join(f"{kind}: {meaning}" for kind, meaning in KINDS.items())
    parser.add_argument("--system", choices=KINDS, default="left-out", help=described)
    parser.add_argument("--cache", type=Path, default=CACHE, help="holds embeddings and left-out calibrators")
    parser.add_argument(
        "--set", action="append", default=[], metavar="NAME=VALUE", help="try another hand-set number"
    )
    arguments = parser.parse_args()
    for name, value in (pair.split("=") for pair in arguments.set):
        object.__setattr__(HAND_SET, name, type(getattr(HAND_SET, name))(value))
    systems = Systems(arguments.system, arguments.cache)
    for name in arguments.only or EXPERIMENTS:
        runs, views = EXPERIMENTS[name]
        print(f"### {name}", flush=True)
        for data in views:
            if not arguments.corpus or data.corpus in arguments.corpus:
                for line in run(runs, arguments.folder, data, systems):
                    print(line, flush=True)
                systems.save()


if __name__ == "__main__":
    main()
