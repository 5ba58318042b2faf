"""Recall checks on public data: python benchmarks/recall_public.py FOLDER [--no-models]

FOLDER holds trec_eval/, madial/ and a README.md with the right metrics. Exits 1 on a miss.
"""

import argparse
import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from dejaqa.findings import Kind, Verdict
from dejaqa.recall.inputs.trec import read_qrels, read_run
from dejaqa.recall.run_files import compare_runs, score_run
from dejaqa.suite.recall import Policy
from dejaqa.workspace import Workspace

Outcome = tuple[bool, str]
MULTILINGUAL, ENGLISH = "paraphrase-multilingual-MiniLM-L12-v2", "all-MiniLM-L6-v2"
JITTERED_RUNS, LOSSY_RUNS = 100, 20


def metrics(folder: Path) -> Iterator[Outcome]:
    table = (folder / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\S+/\S+) ((?:\| [\d.]+ ){4})\|$", table, re.MULTILINE)
    yield bool(rows), f"{len(rows)} runs have known metrics"
    for name, figures in rows:
        (qrels,) = (folder / name).parent.glob("qrels.*")
        found = [f"{value:.4f}" for value in score_run(qrels, folder / name).metrics.values()]
        yield found == re.findall(r"[\d.]+", figures), f"{name}: {' '.join(found)}"


def comparisons(data: Path) -> Iterator[Outcome]:
    for other in ("bge_m3", "gte", "jina"):
        for old, new, code in (("openai", other, 1), (other, "openai", 0)):
            runs = data / f"{old}.run", data / f"{new}.run"
            report = compare_runs(data / "qrels.txt", *runs, Policy())
            (result,) = report.results
            yield (
                report.exit_code == code,
                f"{old} -> {new}: {result.verdict}, {result.exhibits[0].rows[0]}",
            )


def jitter(data: Path, scratch: Path) -> Iterator[Outcome]:
    """In each query, each pair of neighbours trades places one time in twenty."""
    run, alarms = read_run(data / "openai.run"), 0
    for seed in range(JITTERED_RUNS):
        chance, lines = random.Random(seed), []
        for query, hits in run.items():
            ids = [hit.id for hit in hits]
            for at in (at for at in range(len(ids) - 1) if chance.random() < 0.05):
                ids[at], ids[at + 1] = ids[at + 1], ids[at]
            lines += [f"{query} Q0 {id_} {at} {-at} jitter\n" for at, id_ in enumerate(ids)]
        (scratch / "jitter.run").write_text("".join(lines), encoding="utf-8")
        runs = data / "openai.run", scratch / "jitter.run"
        alarms += compare_runs(data / "qrels.txt", *runs, Policy()).exit_code
    yield alarms <= 0.02 * JITTERED_RUNS, f"{alarms} alarms in {JITTERED_RUNS} jittered runs"


def losses(data: Path, scratch: Path) -> Iterator[Outcome]:
    """Two queries whose first hit is relevant lose it, and nothing else changes."""
    run, qrels, alarms = read_run(data / "openai.run"), read_qrels(data / "qrels.txt"), 0
    answered = [query for query, hits in run.items() if qrels[query].get(hits[0].id)]
    for seed in range(LOSSY_RUNS):
        lost = random.Random(seed).sample(answered, 2)
        lines = [
            f"{query} Q0 {hit.id} {at} {-at} lossy\n"
            for query, hits in run.items()
            for at, hit in enumerate(hits[query in lost :])
        ]
        (scratch / "lossy.run").write_text("".join(lines), encoding="utf-8")
        runs = data / "openai.run", scratch / "lossy.run"
        alarms += compare_runs(data / "qrels.txt", *runs, Policy()).exit_code
    yield alarms == LOSSY_RUNS, f"{alarms} alarms in {LOSSY_RUNS} runs that lose two first hits"


def model_swap(data: Path, scratch: Path) -> Iterator[Outcome]:
    files = {"memories": "memories.jsonl", "queries": "queries.jsonl", "qrels": "qrels.txt"}
    shared = {key: str(data / name) for key, name in files.items()} | {"embedder": "{{model}}"}
    entries = [{"name": kind, "retriever": kind, **shared} for kind in ("chroma", "faiss")]
    suite = scratch / "swap.json"
    suite.write_text(json.dumps({"variables": {"model": MULTILINGUAL}, "recall": entries}))
    with Workspace(scratch / "store") as workspace:
        yield workspace.record(suite).exit_code == 0, f"recorded with {MULTILINGUAL}"
        alarms = sum(
            bool(r.findings) or r.verdict is not Verdict.PASS
            for r in workspace.check(suite).results
        )
        yield alarms == 0, f"{alarms} alarms on the unchanged indexes"
        for result in workspace.using(variables={"model": ENGLISH}).check(suite).results:
            drops = [f.message for f in result.findings if f.kind is Kind.RECALL_DROP]
            drift = [f.message for f in result.findings if f.message.startswith("embedding drift")]
            yield bool(drops and drift), "\n      ".join([result.name, *drops, *drift])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--no-models", action="store_true", help="leave out the model swap")
    given, misses = parser.parse_args(), 0
    english, chinese = (given.folder / "madial" / language for language in ("en", "zh"))
    with TemporaryDirectory() as scratch:
        checks = [metrics(given.folder), comparisons(english), jitter(english, Path(scratch))]
        checks.append(losses(english, Path(scratch)))
        checks += [] if given.no_models else [model_swap(chinese, Path(scratch))]
        for is_right, said in (outcome for check in checks for outcome in check):
            print(f"{'ok  ' if is_right else 'MISS'}  {said}", flush=True)
            misses += not is_right
    return int(misses > 0)


sys.exit(main())
