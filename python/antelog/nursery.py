"""The nursery as Gymnasium environments. The physics and the pictures are the TypeScript simulator's."""

import base64
import json
import operator
import subprocess
import weakref
from typing import Any

import gymnasium
import numpy
from numpy.typing import NDArray

from .errors import AntelogError
from .recorder import command

ACTIONS = ("hold", "open", "close", "shade", "drain")
READINGS = ("moisture", "valve", "shade", "rain", "heat")
IMAGE_SHAPE = (64, 64, 3)


class _Simulator:
    """A child process on a private pipe, started at the first request."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, **request: Any) -> dict[str, Any]:
        line = json.dumps(request, default=_plain).encode() + b"\n"
        process = self._process or self._start()
        assert process.stdin and process.stdout
        answer = b""
        try:
            process.stdin.write(line)
            process.stdin.flush()
            answer = process.stdout.readline()
        except BrokenPipeError:
            pass
        finally:
            # After Ctrl-C too: an answer left in the pipe would be taken for the next request's.
            if not answer.endswith(b"\n"):
                self.close()
        if self._process is None:
            raise AntelogError("closed", "the simulator has stopped: call reset to start a new season")
        reply: dict[str, Any] = json.loads(answer)
        if "error" in reply:
            raise AntelogError("bad-input", reply["error"])
        return reply

    def close(self) -> None:
        if self._process:
            self._process = None
            self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        # In a session of its own, so that Ctrl-C reaches only the script.
        self._process = subprocess.Popen(
            [*command(), "simulate", "nursery"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._stop = weakref.finalize(self, _stop, self._process)
        return self._process


def _stop(process: subprocess.Popen[bytes]) -> None:
    """It holds nothing to save, and a forked worker may keep its input open, so it is not waited out."""
    process.kill()
    process.communicate()


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's. The simulator names whatever else it is given."""
    return value.tolist() if isinstance(value, numpy.generic | numpy.ndarray) else repr(value)


class NurseryEnv(gymnasium.Env[NDArray[Any], Any]):
    """A season of 192 steps, observed as the five `READINGS`. The reward is 1 for a step that ends viable."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 12}  # noqa: RUF012 (Gymnasium's own form)
    _observes_pixels = False

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        perturbation: str | None = None,
        palette: str = "day",
        light: float = 1.0,
        offset: tuple[int, int] = (0, 0),
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise AntelogError("bad-input", f'render_mode: expected "rgb_array" or None, got {render_mode!r}')
        self.render_mode = render_mode
        self.action_space = gymnasium.spaces.Discrete(len(ACTIONS))
        self.observation_space = (
            gymnasium.spaces.Box(0, 255, IMAGE_SHAPE, numpy.uint8)
            if self._observes_pixels
            else gymnasium.spaces.Box(0, 1, (len(READINGS),), numpy.float32)
        )
        self._settings = {"perturbation": perturbation, "palette": palette, "light": light, "offset": offset}
        self._simulator = _Simulator()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        if options:
            raise AntelogError("bad-input", "reset takes no options: give them when the environment is made")
        super().reset(seed=None if seed is None else operator.index(seed))
        season = self.np_random.integers(2**63) if seed is None else seed
        reply = self._simulator.ask(
            type="reset", seed=str(season), pixels=self._observes_pixels, **self._settings
        )
        return _array_of(reply["observation"]), {}

    def step(self, action: Any) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        reply = self._simulator.ask(type="step", action=action, pixels=self._observes_pixels)
        return _array_of(reply["observation"]), float(reply["reward"]), False, reply["last"], {}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        return _array_of(self._simulator.ask(type="look", pixels=True)["observation"])

    def report(self) -> dict[str, Any]:
        """The evaluator's viability, water and recovery. Steps not yet taken count as not viable."""
        return self._simulator.ask(type="report")

    def close(self) -> None:
        self._simulator.close()


class NurseryPixelsEnv(NurseryEnv):
    """The same season, observed only as a picture of the instrument panel."""

    _observes_pixels = True


def _array_of(observation: str | list[float]) -> NDArray[Any]:
    if isinstance(observation, str):
        return numpy.frombuffer(base64.b64decode(observation), numpy.uint8).reshape(IMAGE_SHAPE).copy()
    return numpy.array(observation, numpy.float32)


gymnasium.register("antelog/Nursery-v0", "antelog.nursery:NurseryEnv")
gymnasium.register("antelog/NurseryPixels-v0", "antelog.nursery:NurseryPixelsEnv")
