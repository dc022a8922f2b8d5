"""Gymnasium environments that commit each action before the step, and record the answer."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from .channel import fields_of
from .errors import AntelogError, failure_of
from .values import Digest, RecordedDigest, encode

if TYPE_CHECKING:
    from .recording import Run

# An array in one environment's observation that is larger than this is a frame.
FRAME_BYTES = 1024

STEP_FIELDS = ("observation", "reward", "terminated", "truncated")


def wrap(run: "Run", env: Any, sealed: bool, frames: str, info: Sequence[str]) -> Any:
    if frames not in ("digest", "keep"):
        raise AntelogError("bad-input", f'expected frames to be "digest" or "keep", got {frames!r}')
    if not isinstance(env, gymnasium.Env | VectorEnv):
        raise AntelogError("bad-input", f"expected a Gymnasium environment, got a {type(env).__name__}")
    count = env.num_envs if isinstance(env, VectorEnv) else 1
    frame_bytes = FRAME_BYTES * count if frames == "digest" else numpy.inf
    keys = [info] if isinstance(info, str) else info
    world = (Hardware if sealed else Simulator)(run, env, frame_bytes, keys)
    return RecordedVectorEnv(env, world) if isinstance(env, VectorEnv) else RecordedEnv(env, world)


class World:
    """What is recorded of an environment's answers, which are the tuples of `reset` and `step`."""

    def __init__(self, run: "Run", env: Any, frame_bytes: float, info_keys: Sequence[str]) -> None:
        self.run = run
        self._frame_bytes = frame_bytes
        self._info_keys = info_keys
        opening = fields_of(name=env.spec.id if env.spec else type(env.unwrapped).__name__)
        self._world = fields_of(world=run._channel.call("world", opening))

    def reset(self, request: dict[str, Any], perform: Callable[[], Any]) -> Any:
        raise NotImplementedError

    def step(self, action: Any, count: int, perform: Callable[[Any], Any]) -> Any:
        raise NotImplementedError

    def end_episode(self, total: float, length: int, env: int | None = None) -> None:
        self.run._channel.tell("return", fields_of(total=total, length=length, env=env))

    def _consequence_of(self, answer: Sequence[Any]) -> dict[str, Any]:
        consequence = dict(zip(STEP_FIELDS, answer[:-1], strict=False))
        consequence["observation"] = self._without_frames(answer[0])
        if self._info_keys:
            info = {key: answer[-1][key] for key in self._info_keys if key in answer[-1]}
            consequence["info"] = self._without_frames(info)
        return consequence

    def _without_frames(self, value: Any) -> Any:
        if isinstance(value, numpy.ndarray):
            return Digest(value) if value.nbytes > self._frame_bytes else value
        if isinstance(value, Mapping):
            return {key: self._without_frames(field) for key, field in value.items()}
        return tuple(map(self._without_frames, value)) if isinstance(value, tuple) else value


class Simulator(World):
    """It waits for no sync, and a replay steps it again."""

    def reset(self, request: dict[str, Any], perform: Callable[[], Any]) -> Any:
        self.run._channel.tell("observe", self._world + fields_of(action={"reset": request}))
        return self._answer(lambda _action: perform(), None)

    def step(self, action: Any, count: int, perform: Callable[[Any], Any]) -> Any:
        reserve = "" if count == 1 else f',"reserve":{{"actions":{count}}}'
        self.run._channel.commit(f'{self._world},"action":{encode(action, "action")}{reserve}', count)
        return self._answer(perform, action)

    def _answer(self, perform: Callable[[Any], Any], action: Any) -> Any:
        channel = self.run._channel
        try:
            answer = perform(action)
            consequence = encode(self._consequence_of(answer), "consequence")
        except Exception as error:
            channel.tell("receipt", self._world + fields_of(error=failure_of(error)))
            raise
        channel.tell("receipt", f'{self._world},"consequence":{consequence}')
        return answer


class Hardware(World):
    """It is asked after the seal, and only once: a replay or a resume takes its answers from the log."""

    def reset(self, request: dict[str, Any], perform: Callable[[], Any]) -> Any:
        return self._ask(self.run.probe, {"reset": request}, {"probes": 0}, perform)

    def step(self, action: Any, count: int, perform: Callable[[Any], Any]) -> Any:
        reserve = None if count == 1 else {"actions": count}
        return self._ask(self.run.act, action, reserve, lambda: perform(action))

    def _ask(self, ask: Callable[..., Any], action: Any, reserve: Any, perform: Callable[[], Any]) -> Any:
        answers = []

        def carry_out() -> dict[str, Any]:
            answers.append(perform())
            return self._consequence_of(answers[0])

        recorded = ask(action, carry_out, reserve=reserve)
        # The first run gets what a replay will, but for a frame that was not kept.
        seen, reward, *flags = (recorded.get(field) for field in STEP_FIELDS)
        try:
            observation = _played_back(seen)
        except AntelogError:
            if not answers:
                raise
            observation = answers[0][0]
        info = _RecordedInfo(recorded.get("info", {}))
        if "reward" not in recorded:  # a reset
            return observation, info
        # The flags of a vector environment were recorded as lists.
        flags = [numpy.array(flag) if isinstance(flag, list) else flag for flag in flags]
        return observation, float(reward) if isinstance(reward, int) else reward, *flags, info


class _RecordedInfo(dict[str, Any]):
    def __missing__(self, key: str) -> Any:
        raise KeyError(f"a sealed step gives only the info that it records. Add info=[{key!r}] to wrap")


def _played_back(value: Any) -> Any:
    if isinstance(value, RecordedDigest):
        message = 'a sealed step is never repeated, and its frame was not kept. Record with frames="keep"'
        raise AntelogError("refused", message)
    if isinstance(value, dict):
        return {key: _played_back(field) for key, field in value.items()}
    return tuple(map(_played_back, value)) if isinstance(value, list) else value


def _request_of(seed: Any, options: dict[str, Any] | None) -> dict[str, Any]:
    return {"seed": seed} if options is None else {"seed": seed, "options": options}


class RecordedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: gymnasium.Env[Any, Any], world: World) -> None:
        super().__init__(env)
        self._world = world
        self._return, self._length = 0.0, 0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        self._return, self._length = 0.0, 0
        return self._world.reset(
            _request_of(seed, options), lambda: self.env.reset(seed=seed, options=options)
        )

    def step(self, action: Any) -> Any:
        answer = self._world.step(action, 1, self.env.step)
        self._return += float(answer[1])
        self._length += 1
        if answer[2] or answer[3]:
            self._world.end_episode(self._return, self._length)
            self._return, self._length = 0.0, 0
        return answer


class RecordedVectorEnv(VectorWrapper):
    def __init__(self, env: VectorEnv[Any, Any, Any], world: World) -> None:
        super().__init__(env)
        self._world = world
        # Vector environments of one class share their metadata, so the attribute is the safer source.
        mode = getattr(env.unwrapped, "autoreset_mode", None) or env.metadata.get("autoreset_mode")
        if mode is None:
            raise AntelogError("refused", 'resets cannot be told from steps: set metadata["autoreset_mode"]')
        self._resets_next_step = AutoresetMode(mode) is AutoresetMode.NEXT_STEP
        self._returns = numpy.zeros(env.num_envs)
        self._lengths = numpy.zeros(env.num_envs, int)
        self._is_acting = numpy.ones(env.num_envs, bool)

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> Any:
        chosen = (options or {}).get("reset_mask", slice(None))
        answer = self._world.reset(
            _request_of(seed, options), lambda: self.env.reset(seed=seed, options=options)
        )
        self._returns[chosen], self._lengths[chosen], self._is_acting[chosen] = 0, 0, True
        return answer

    def step(self, actions: Any) -> Any:
        """An environment that spends this step on its reset ignores its action, which is not charged."""
        answer = self._world.step(actions, int(self._is_acting.sum()), self.env.step)
        self._returns += numpy.where(self._is_acting, answer[1], 0)
        self._lengths += self._is_acting
        has_ended = numpy.logical_or(answer[2], answer[3])
        for index in numpy.flatnonzero(has_ended).tolist():
            self._world.end_episode(self._returns[index], self._lengths[index], env=index)
        self._returns[has_ended], self._lengths[has_ended] = 0, 0
        if self._resets_next_step:
            self._is_acting = ~has_ended
        return answer
