import os
import re
import signal
from pathlib import Path

import gymnasium
import numpy
import pytest
from gymnasium.utils.env_checker import check_env

from antelog import AntelogError
from antelog.nursery import NurseryEnv, NurseryPixelsEnv

ACTIONS = numpy.random.default_rng(0).integers(5, size=192)


def play(env, seed=7):
    with env:
        env.reset(seed=seed)
        steps = [env.step(action) for action in ACTIONS]
        return steps, env.report()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["antelog/Nursery-v0", "antelog/NurseryPixels-v0"])
def test_passes_gymnasiums_checker(name):
    with gymnasium.make(name, render_mode="rgb_array") as env:
        check_env(env.unwrapped)


def test_a_season_is_truncated_after_192_steps_and_rewards_viable_ones():
    steps, report = play(NurseryEnv())
    assert [step[2:] for step in steps] == [(False, False, {})] * 191 + [(False, True, {})]
    assert [step[1] for step in steps] == [0.35 <= round(float(step[0][0]), 4) <= 0.7 for step in steps]
    assert 0 < report["viability"] == sum(step[1] for step in steps) / 192 < 1


@pytest.mark.parametrize(
    "appearance", [{"palette": "dusk"}, {"light": 0.6}, {"offset": numpy.array([-3, 2])}]
)
def test_appearance_changes_the_picture_and_never_the_physics(appearance):
    (familiar, report), (changed, changed_report) = (
        play(NurseryPixelsEnv()),
        play(NurseryPixelsEnv(**appearance)),
    )
    assert not any(numpy.array_equal(one[0], other[0]) for one, other in zip(familiar, changed, strict=True))
    assert [step[1] for step in changed] == [step[1] for step in familiar]
    assert changed_report == report

    plain, dressed = play(NurseryEnv()), play(NurseryEnv(**appearance))
    assert numpy.array_equal([step[0] for step in plain[0]], [step[0] for step in dressed[0]])
    assert plain[1] == report


def test_a_perturbation_reaches_the_simulator():
    with NurseryEnv() as plain, NurseryEnv(perturbation="wetter") as wetter:
        difference = wetter.reset(seed=2**64 - 1)[0] - plain.reset(seed=2**64 - 1)[0]
    assert difference == pytest.approx([0.001, 0, 0, 0, 0], abs=1e-6)


def test_refuses_bad_calls_and_stays_usable():
    with NurseryEnv() as env:
        with pytest.raises(AntelogError, match="call reset first"):
            env.step(0)
        env.reset(seed=numpy.int64(1))
        for action in (5, -1, 1.5, "open", True, object()):
            with pytest.raises(AntelogError, match="action: expected one of 0, 1, 2, 3, 4"):
                env.step(action)
        for _ in range(192):
            env.step(numpy.array(0))
        with pytest.raises(AntelogError, match="ended after 192 steps"):
            env.step(0)
    with NurseryEnv(palette="night") as env, pytest.raises(AntelogError, match="one of day, dusk"):
        env.reset()


def test_says_when_the_simulator_has_died_and_starts_another():
    with NurseryEnv() as env:
        first, _ = env.reset(seed=3)
        process = env._simulator._process
        os.kill(process.pid, signal.SIGKILL)
        process.wait()
        with pytest.raises(AntelogError, match="has stopped"):
            env.step(0)
        assert numpy.array_equal(env.reset(seed=3)[0], first)
        process = env._simulator._process
    assert process.returncode is not None


def test_runs_in_worker_processes():
    envs = gymnasium.make_vec("antelog/Nursery-v0", 2, vectorization_mode="async")
    observations, _ = envs.reset(seed=[7, 8])
    envs.close()
    with NurseryEnv() as env:
        assert numpy.array_equal(observations, [env.reset(seed=seed)[0] for seed in (7, 8)])


def test_the_documented_example_runs(capsys):
    page = (Path(__file__).parents[2] / "docs/studies/nursery.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    assert "'viability'" in capsys.readouterr().out
