"""Print the three papers' tables beside the published figures, and the four models in other languages.

uv run --group benchmarks python -m benchmarks.papers CORPUS_FOLDER
"""

import argparse
from pathlib import Path

from benchmarks.methods import languages, pheromone, random_indexing, rbf

EXPERIMENTS = {"random-indexing": random_indexing, "rbf": rbf, "pheromone": pheromone, "languages": languages}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the corpora that docs/methods.md lists")
    parser.add_argument("--only", action="append", choices=EXPERIMENTS, help="one table; may be repeated")
    arguments = parser.parse_args()
    for name in arguments.only or EXPERIMENTS:
        experiment = EXPERIMENTS[name]
        print(f"\n### {experiment.TITLE}\n", flush=True)
        experiment.run(arguments.folder)


if __name__ == "__main__":
    main()
