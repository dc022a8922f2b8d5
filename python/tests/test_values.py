import dataclasses
import math
import os
import pathlib
import subprocess
import types

import numpy
import pandas
import pytest

import antelog
from antelog import recorder

SIX = [1, math.nan, math.inf, -math.inf, -0.0, None]
SEEDS = [0, 2**53, 2**53 + 1, 2**64 - 1]


def test_case_1_six_values_stay_distinct_in_the_log_and_in_rows(run, ledger):
    for step, value in enumerate(SIX):
        run.metric({"loss": value}, step=step)
    stored = [data["values"]["loss"] for data in ledger.data(run, "metric")]
    assert stored == [1, *({"$num": text} for text in ("NaN", "Infinity", "-Infinity", "-0")), None]
    rows = run.metrics()
    assert [repr(row["value"]) for row in rows] == list(map(repr, SIX))
    frame = pandas.DataFrame(rows)
    assert (frame["value"].dtype, list(frame["step"])) == (float, [0, 1, 2, 3, 4, 5])


def test_case_2_every_digit_of_a_seed_is_kept(ledger):
    for seed in [*SEEDS[:-1], numpy.uint64(SEEDS[-1])]:
        with antelog.run("seeds", seed=seed) as run:
            assert run.act("echo", lambda: run.seed) == seed
    assert [row["seed"] for row in antelog.rows("runs", "seeds*")] == list(map(str, SEEDS))


def test_case_3_both_languages_write_the_same_line(run, ledger):
    run.metric({"a": 1.0, "b": 1e-7, "c": 1e21, "d": 1e20, "10": 1, "2": 2, "é": "é😀\n", "$num": "NaN"})
    run.metric({"array": numpy.array([1.5, -math.nan], "float32"), "large": 2**60})
    library = (pathlib.Path(recorder.command()[1]).parent / "index.js").as_uri()
    script = f"""
        const ledger = await (await import('{library}')).openLedger()
        const run = await ledger.startRun('javascript')
        run.metric({{ a: 1.0, b: 1e-7, c: 1e21, d: 1e20, 10: 1, 2: 2, é: 'é😀\\n', $num: 'NaN' }})
        run.metric({{ array: Float32Array.of(1.5, NaN), large: 2n ** 60n }})"""
    subprocess.run(["node", "--input-type=module", "-e", script], check=True)
    ours = [line.split(',"prev"')[0] for line in ledger.lines(run)[1:]]
    theirs = [line.split(',"prev"')[0] for line in ledger.log() if '"run/javascript","type":"metric"' in line]
    assert ours == theirs
    assert ours[0].startswith('{"data":{"values":{"$$num":"NaN","10":1,"2":2,"a":1,"b":1e-7,"c":1e+21,')


def test_case_4_numpy_values_are_recorded_as_they_were_at_the_call(run, ledger):
    frame = numpy.zeros((2, 2), "uint8")
    scalars = [numpy.float32(0.5), numpy.float64(2.5), numpy.int64(3), numpy.bool_(True), numpy.array(4)]
    run.metric({"frame": frame, "scalars": scalars}, step=numpy.int64(2))
    frame[:] = 9
    stored = {"$array": {"data": "AAAAAA==", "shape": [2, 2], "type": "uint8"}}
    assert ledger.data(run, "metric") == [
        {"step": 2, "values": {"frame": stored, "scalars": [0.5, 2.5, 3, True, 4]}}
    ]


@pytest.mark.parametrize(
    "array",
    [
        numpy.arange(6).reshape(2, 3).T,
        numpy.arange(4, dtype=">f8"),
        numpy.arange(10, dtype="float16")[::2],
        numpy.array([2**64 - 1], "uint64"),
        numpy.zeros((0, 3)),
        numpy.array([True, False]),
        pandas.Index([1.5, 2.5]),
    ],
)
def test_an_array_of_any_layout_comes_back_with_its_elements(run, array):
    numpy.testing.assert_array_equal(run.act("echo", lambda: array), array)


def test_other_values_come_back_as_recorded(run):
    point = dataclasses.make_dataclass("Point", ["x"])(1)
    given = {"bytes": b"\0\xff", "point": point, 3: (1e20, pathlib.Path("a/b")), "$key": {"$$": None}}
    expected = {"bytes": b"\0\xff", "point": {"x": 1}, "3": [1e20, "a/b"], "$key": {"$$": None}}
    reply = run.act("echo", lambda: given)
    assert (reply, type(reply["3"][0])) == (expected, float)


def test_any_path_is_recorded_as_its_text(run, tmp_path):
    (tmp_path / "model").touch()
    [entry] = os.scandir(tmp_path)
    assert run.act("echo", lambda: entry) == str(tmp_path / "model")


def test_a_tensor_is_detached_first(run):
    class Tensor:
        def __array__(self, *args, **options):
            raise RuntimeError("it tracks gradients")

        def detach(self):
            return types.SimpleNamespace(cpu=lambda: numpy.array(0.5))

    assert run.act("echo", Tensor) == 0.5


def cycle():
    items = [1]
    items.append({"again": items})
    return items


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.mark.parametrize(
    ("value", "field", "cause"),
    [
        ({"f": len}, "values.bad.f", "cannot be recorded"),
        (cycle(), "values.bad[1].again", "a cycle"),
        (["\ud800"], "values.bad[0]", "lone surrogate"),
        ({"\ud800": 1}, "values.bad", "lone surrogate"),
        ({1, 2}, "values.bad", "is a set"),
        ({1: 1, "1": 2}, "values.bad", "both as a number and as text"),
        (numpy.ones(2, complex), "values.bad", "complex"),
        (nested(63), "values.bad" + "[0]" * 62, "nested more than 64"),
        (numpy.zeros(33 * 2**20, "uint8"), "values.bad", "larger than"),
    ],
    ids=range(9),
)
def test_case_4_a_bad_value_names_its_field_and_leaves_the_run_usable(run, ledger, value, field, cause):
    with pytest.raises(antelog.AntelogError, match=cause) as raised:
        run.metric({"bad": value})
    assert raised.value.field == field
    run.metric({"good": nested(62)})
    assert [list(data["values"]) for data in ledger.data(run, "metric")] == [["good"]]


@pytest.mark.parametrize(("values", "step"), [([1], None), ({"a": 1}, math.nan), ({"a": 1}, "3")])
def test_a_wrong_metric_is_refused_at_its_own_call(run, values, step):
    with pytest.raises(antelog.AntelogError, match="expected"):
        run.metric(values, step)
    assert str(run.metric({"a": 1})) == f"{run.stream}@1"


def test_a_table_is_refused_rather_than_stripped_of_its_labels(run):
    for table in (pandas.DataFrame({"a": [1]}), pandas.Series({"f1": 0.8})):
        with pytest.raises(antelog.AntelogError, match="call its to_dict"):
            run.output("table", table)
