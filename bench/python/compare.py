"""Antelog's Python client beside MLflow on SQLite, and a wrapped CartPole step beside a bare one.

Each time is wall time from the first call until all is durable, with the ledger or the database already open.
The contenders take turns, so that a round's ratio compares times from the same few seconds.
"""

import argparse
import logging
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence

import gymnasium
import mlflow
from mlflow.entities import Metric

import antelog

# The most metrics that MLflow takes in one batch.
BATCH = 1000


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def antelog_rate(points: int) -> float:
    run = antelog.run("points")

    def work() -> None:
        for step in range(points):
            run.metric({"loss": 1 / (step + 1)}, step=step)
        run.finish()

    return points / seconds_of(work)


def mlflow_rate(client: mlflow.MlflowClient, points: int, is_batched: bool) -> float:
    run = client.create_run("0").info.run_id

    def singly() -> None:
        for step in range(points):
            client.log_metric(run, "loss", 1 / (step + 1), step=step)

    def in_batches() -> None:
        for first in range(0, points, BATCH):
            now = int(time.time() * 1000)
            client.log_batch(
                run, [Metric("loss", 1 / (step + 1), now, step) for step in range(first, first + BATCH)]
            )

    return points / seconds_of(in_batches if is_batched else singly)


def step_microseconds(steps: int, *, is_wrapped: bool = True, sealed: bool = False) -> float:
    run = antelog.run("steps")
    bare = gymnasium.make("CartPole-v1")
    env = run.wrap(bare, sealed=sealed) if is_wrapped else bare

    def work() -> None:
        observation, _ = env.reset(seed=0)
        for _ in range(steps):
            observation, _, terminated, truncated, _ = env.step(int(observation[2] > 0))
            if terminated or truncated:
                observation, _ = env.reset()
        if is_wrapped:
            run.finish()

    return 1e6 * seconds_of(work) / steps


def measure(client: mlflow.MlflowClient) -> dict[str, float]:
    ours = antelog_rate(200_000)
    batched, single = mlflow_rate(client, 20_000, True), mlflow_rate(client, 300, False)
    bare, wrapped = step_microseconds(50_000, is_wrapped=False), step_microseconds(50_000)
    return {
        "Antelog, a call for each point (points/s)": ours,
        "MLflow, batches of 1,000 (points/s)": batched,
        "MLflow, a call for each point (points/s)": single,
        "ratio to MLflow in batches": ours / batched,
        "ratio to MLflow call by call": ours / single,
        "bare CartPole step (µs)": bare,
        "added by run.wrap (µs)": wrapped - bare,
        "added by run.wrap(sealed=True) (µs)": step_microseconds(300, sealed=True) - bare,
    }


def report(rounds: Sequence[dict[str, float]]) -> None:
    machine = f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    print(f"MLflow {mlflow.__version__}, {machine}, {len(rounds)} rounds")
    print(f"{'':44}{'median':>12}{'least':>12}{'most':>12}")
    for name in rounds[0]:
        values = [figures[name] for figures in rounds]
        cells = (
            f"{value:12,.{0 if value >= 1000 else 1}f}"
            for value in (statistics.median(values), min(values), max(values))
        )
        print(f"{name:44}{''.join(cells)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    count = parser.parse_args().rounds
    logging.disable(logging.INFO)
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(ANTELOG_LEDGER=f"{folder}/ledger", ANTELOG_KEY_FILE=f"{folder}/key.pem")
        os.chdir(folder)
        client = mlflow.MlflowClient(f"sqlite:///{folder}/mlflow.db")
        # Both get a warm start.
        antelog_rate(20_000)
        mlflow_rate(client, 2000, True)
        report([measure(client) for _ in range(count)])
        antelog.recorder.close()


if __name__ == "__main__":
    main()
