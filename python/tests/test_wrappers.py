import json
import multiprocessing

import gymnasium
import numpy
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

import antelog


class ThreeSteps(gymnasium.Env):
    """Each step pays `reward`, and the third ends the episode."""

    def __init__(self, side=1):
        self.action_space = gymnasium.spaces.Discrete(2)
        self.observation_space = gymnasium.spaces.Box(0, 255, (side, side), "uint8")
        self.frame = numpy.zeros((side, side), "uint8")
        self.steps = 0
        self.reward = 1.0

    def reset(self, *, seed=None, options=None):
        self.frame[:] = 0
        return self.frame, {}

    def step(self, action):
        if action == 9:
            raise ValueError("jammed")
        self.steps += 1
        self.frame += 1
        return self.frame, self.reward, bool(self.frame[0, 0] == 3), False, {"lives": 2, "handle": object()}


def metric_values(ledger, run, name):
    return [data["values"][name] for data in ledger.data(run, "metric")]


@pytest.mark.parametrize("name", ["CartPole-v1", "FrozenLake-v1"])
def test_a_real_environment_gives_the_same_answers_and_each_is_recorded(run, ledger, name):
    bare, env = gymnasium.make(name, max_episode_steps=6), run.wrap(gymnasium.make(name, max_episode_steps=6))
    numpy.testing.assert_equal(env.reset(seed=3), bare.reset(seed=3))
    answers = []
    for step in range(40):
        answers.append(bare.step(step % 2))
        numpy.testing.assert_equal(env.step(step % 2), answers[-1])
        if answers[-1][2] or answers[-1][3]:
            numpy.testing.assert_equal(env.reset(), bare.reset())
    ends = [at for at, answer in enumerate(answers) if answer[2] or answer[3]]
    assert [data["action"] for data in ledger.data(run, "commit")] == [step % 2 for step in range(40)]
    assert [data["action"]["reset"]["seed"] for data in ledger.data(run, "probe")] == [3, *[None] * len(ends)]
    recorded = [
        data["consequence"] for data in ledger.data(run, "receipt") if "reward" in data["consequence"]
    ]
    assert [(one["reward"], one["terminated"], one["truncated"]) for one in recorded] == [
        a[1:4] for a in answers
    ]
    assert metric_values(ledger, run, "last_episode_length") == numpy.diff([-1, *ends]).tolist()
    assert any(answer[3] for answer in answers)


@pytest.mark.parametrize("mode", list(AutoresetMode))
def test_case_15_every_return_is_3_and_resets_are_not_charged(run, ledger, mode):
    inner = SyncVectorEnv([ThreeSteps] * 2, autoreset_mode=mode)
    # This one changes the metadata that the first shares.
    SyncVectorEnv([ThreeSteps], autoreset_mode=next(other for other in AutoresetMode if other is not mode))
    env = run.wrap(inner)
    env.reset(seed=0)
    env.step(numpy.zeros(2, int))
    env.reset(options={"reset_mask": numpy.array([True, False])})
    for _ in range(12):
        _, _, terminated, _, _ = env.step(numpy.zeros(2, int))
        if mode is AutoresetMode.DISABLED and terminated.any():
            env.reset(options={"reset_mask": terminated})
    episodes = [data["values"] for data in ledger.data(run, "metric")]
    assert len(episodes) == (6 if mode is AutoresetMode.NEXT_STEP else 8)
    assert {(one["last_episode_return"], one["last_episode_length"]) for one in episodes} == {(3, 3)}
    assert ledger.command("show", run.stream)["spent"]["actions"] == sum(one.steps for one in inner.envs)


def play(env, reward):
    """One episode, whose return is three times `reward`."""
    env.unwrapped.reward = reward
    env.reset()
    for _ in range(3):
        env.step(0)


def test_the_mean_return_is_of_every_environment_and_worker(run, ledger):
    first = run.wrap(ThreeSteps())
    play(first, 1)
    play(run.wrap(ThreeSteps()), 3)
    worker = multiprocessing.get_context("fork").Process(target=play, args=(first, 8))
    worker.start()
    worker.join()
    play(first, 0)
    assert metric_values(ledger, run, "last_episode_return") == [3, 9, 24, 0]
    assert metric_values(ledger, run, "mean_episode_return") == [3, 6, 12, 9]


def test_the_mean_return_of_a_vector_environment_is_of_all_its_parts(run, ledger):
    inner = SyncVectorEnv([ThreeSteps] * 2)
    inner.envs[1].reward = 5
    env = run.wrap(inner)
    env.reset()
    for _ in range(3):
        env.step(numpy.zeros(2, int))
    assert metric_values(ledger, run, "env") == [0, 1]
    assert metric_values(ledger, run, "mean_episode_return") == [3, 9]


def test_each_labelled_episode_has_a_mean_of_its_own(run, ledger):
    env = run.wrap(ThreeSteps())
    play(env, 1)
    for rewards in ([10, 20], [100]):
        with run.episode(stage="test"):
            for reward in rewards:
                play(env, reward)
    play(env, 3)
    assert metric_values(ledger, run, "mean_episode_return") == [3, 30, 45, 300, 6]
    assert metric_values(ledger, run, "ended_episodes") == [1, 1, 2, 1, 2]
    assert [data["step"] for data in ledger.data(run, "metric")] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize(("frames", "tag"), [("digest", "$digest"), ("keep", "$array")])
def test_case_4_a_frame_is_recorded_before_the_environment_draws_over_it(run, ledger, frames, tag):
    env = run.wrap(ThreeSteps(side=64), frames=frames, info=["lives"])
    for _ in range(2):
        env.reset()
        env.step(0)
    first, second, third, _ = (data["consequence"] for data in ledger.data(run, "receipt"))
    assert list(first["observation"]) == [tag]
    assert first == third != second
    assert second["info"] == {"lives": 2}


def test_a_sealed_step_comes_after_a_seal(run, ledger):
    env = run.wrap(ThreeSteps(), sealed=True)
    env.reset()
    for _ in range(3):
        env.step(1)
    run.flush()
    events = [json.loads(line) for line in ledger.log()]
    commits = [at for at, one in enumerate(events) if (one["stream"], one["type"]) == (run.stream, "commit")]
    assert [events[at + 1]["type"] for at in commits] == ["seal"] * 3


def test_a_sealed_step_gives_only_the_info_that_a_replay_will_have(run):
    _, info = run.wrap(gymnasium.make("Taxi-v3"), sealed=True, info=["prob"]).reset(seed=0)
    assert info == {"prob": 1}
    with pytest.raises(KeyError, match=r"Add info=\['action_mask'\]"):
        info["action_mask"]


def test_a_step_past_the_cap_is_not_taken_and_a_failed_one_is_closed(run, ledger):
    inner = ThreeSteps()
    env = run.wrap(inner)
    env.reset()
    with pytest.raises(ValueError, match="jammed"):
        env.step(9)
    with run.episode(cap={"actions": 7}) as episode:
        while True:
            env.step(0)
    assert (episode.status, inner.steps) == ("exhausted", 7)
    assert ledger.data(run, "receipt")[1]["error"] == {"name": "ValueError", "message": "jammed"}


def test_what_is_no_environment_is_refused(run):
    with pytest.raises(antelog.AntelogError, match="expected a Gymnasium environment, got a str"):
        run.wrap("CartPole-v1")
