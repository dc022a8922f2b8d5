import concurrent.futures
import multiprocessing
import os
import signal
import time

import pytest

import antelog
from antelog import recorder


def test_an_action_is_carried_out_only_once_its_commit_is_sealed(run, ledger):
    def perform():
        log = ledger.log()
        return [log[-2].startswith('{"data":{"action":"look"}'), log[-1].endswith('"seal"}')]

    assert run.act("look", perform, cost=lambda reply: {"tokens": len(reply)}) == [True, True]
    assert ledger.data(run, "receipt") == [{"consequence": [True, True], "cost": {"tokens": 2}, "of": 1}]


def test_a_failed_or_unrecordable_reply_closes_its_commit(run, ledger):
    with pytest.raises(ZeroDivisionError):
        run.probe("divide", lambda: 1 / 0)
    with pytest.raises(antelog.AntelogError, match="consequence is a function"):
        run.act("make", lambda: lambda: 0)
    names = [data["error"]["name"] for data in ledger.data(run, "receipt")]
    assert names == ["ZeroDivisionError", "AntelogError"]


def test_a_lineage_cites_metrics_and_keeps_the_rules(run, ledger):
    first = run.candidate({"rate": 1})
    run.metric({"score": 1})
    child = run.candidate({"rate": 2}, parents=[first])
    score = run.metric({"score": 2})
    run.promote(child, evidence=[score])
    with pytest.raises(antelog.AntelogError, match="is the incumbent") as raised:
        run.reject(child)
    assert raised.value.code == "rule-broken"
    run.rollback(first, reason="worse later")
    run.charge({"updates": 3})
    run.output("weights", b"abc")
    assert ledger.data(run, "promotion") == [{"candidate": child, "evidence": [f"{run.stream}@4"]}]
    summary = ledger.command("show", run.stream)
    assert (summary["incumbents"], summary["spent"]) == ({"main": first}, {"updates": 3})
    assert list(ledger.data(run, "output")[0]["value"]) == ["$blob"]


def test_a_cap_ends_the_episode_and_not_the_run(run, ledger):
    done = []
    with run.episode(level=1, cap={"actions": 2}) as episode:
        assert run.remaining() == 2
        for action in range(5):
            run.act(action, lambda: done.append(1))
    assert (episode.status, len(done)) == ("exhausted", 2)
    with pytest.raises(KeyError), run.episode(level=2):
        raise KeyError("mine")
    assert ledger.data(run, "episode.finished") == [{"status": "exhausted"}, {"status": "failed"}]


@pytest.mark.parametrize(
    ("error", "finished"),
    [
        (ValueError("no"), {"status": "failed", "error": {"name": "ValueError", "message": "no"}}),
        (SystemExit(0), {"status": "completed"}),
        (
            KeyboardInterrupt(),
            {"status": "failed", "stopped": True, "error": {"name": "KeyboardInterrupt", "message": ""}},
        ),
    ],
)
def test_a_run_records_how_its_block_ended(ledger, error, finished):
    with pytest.raises(type(error)), antelog.run("ending") as run:
        raise error
    assert ledger.data(run, "run.finished") == [finished]
    with pytest.raises(antelog.AntelogError, match=r"nothing may follow run\.finished"):
        run.metric({"late": 1})


def work(run, worker):
    for step in range(50):
        run.metric({f"worker{worker}": step}, step=step)
        if step % 25 == 0:
            assert run.act(worker, lambda: time.sleep(0.01) or worker) == worker


def check_work(ledger, run, workers):
    values = [data["values"] for data in ledger.data(run, "metric")]
    for name in (f"worker{worker}" for worker in range(workers)):
        assert [one[name] for one in values if name in one] == list(range(50))


def test_threads_share_a_run(run, ledger):
    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        list(pool.map(work, [run] * 6, range(6)))
    check_work(ledger, run, 6)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_share_their_parents_run(run, ledger, method):
    run.metric({"before": 1})
    workers = [multiprocessing.get_context(method).Process(target=work, args=(run, at)) for at in range(2)]
    for worker in workers:
        worker.start()
    work(run, 2)
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0, 0]
    assert ledger.data(run, "metric")[0] == {"values": {"before": 1}}
    check_work(ledger, run, 3)


def test_a_forked_child_that_leaves_the_block_does_not_finish_the_run(ledger):
    with antelog.run("forked") as run:
        child = os.fork()
        if child:
            os.waitpid(child, 0)
            run.metric({"after": 1})
    if not child:
        os._exit(0)
    assert [len(ledger.data(run, kind)) for kind in ("metric", "run.finished")] == [1, 1]


def test_case_5_a_dead_recorder_is_an_error_and_no_action_is_carried_out(ledger, tmp_path):
    run = antelog.run("doomed", ledger=tmp_path / "other")
    run.act("first", lambda: 1)
    process, pipe = recorder._recorders[str(tmp_path / "other"), os.getcwd()]
    process.kill()
    process.wait()
    done = []
    for call in (lambda: run.metric({"a": 1}), lambda: run.act("second", lambda: done.append(1)), run.finish):
        with pytest.raises(antelog.AntelogError, match="the recorder has stopped"):
            call()
    assert done == []
    os.unlink(pipe)
    os.rmdir(os.path.dirname(pipe))
    with antelog.run("doomed", ledger=tmp_path / "other") as again:
        assert again.stream == "run/doomed.2"
    assert ledger.command("verify", str(tmp_path / "other"))["unfinishedRuns"] == 1


def test_a_signal_handler_that_would_deadlock_gets_an_error(ledger, tmp_path):
    run = antelog.run("handled", ledger=tmp_path / "other")
    process, _ = recorder._recorders[str(tmp_path / "other"), os.getcwd()]
    codes = []

    def handle(*_):
        try:
            run.flush()
        except antelog.AntelogError as error:
            codes.append(error.code)
        process.send_signal(signal.SIGCONT)

    signal.signal(signal.SIGALRM, handle)
    process.send_signal(signal.SIGSTOP)
    signal.setitimer(signal.ITIMER_REAL, 1)
    run.flush()
    assert codes == ["busy"]


def test_a_missing_recorder_says_how_to_install_it(ledger, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(antelog.AntelogError, match="npm install"):
        antelog.run("none", ledger=tmp_path)


def test_a_refusal_of_the_ledger_reaches_the_script(ledger):
    with pytest.raises(antelog.AntelogError, match="no store for nothing://"):
        antelog.run("none", ledger="nothing://here")
    with pytest.raises(antelog.AntelogError, match="no-such-run"):
        antelog.rows("metrics", "no-such-run")
