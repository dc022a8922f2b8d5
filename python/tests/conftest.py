import json
import os
import subprocess

import pytest

import antelog
from antelog import recorder


class Ledger:
    def __init__(self, path):
        self.path = path

    def log(self):
        return "".join(file.read_text() for file in sorted((self.path / "log").iterdir())).splitlines()

    def lines(self, run):
        run.flush()
        return [line for line in self.log() if json.loads(line)["stream"] == run.stream]

    def data(self, run, kind):
        """The stored data of a run's events of one type, read with no help from the product."""
        return [event["data"] for event in map(json.loads, self.lines(run)) if event["type"] == kind]

    def command(self, *args):
        done = subprocess.run([*recorder.command(), *args, "--json"], capture_output=True, check=True)
        return json.loads(done.stdout)


@pytest.fixture(scope="session")
def ledger(tmp_path_factory):
    """One ledger and one recorder for all tests. It must verify after all that they did to it."""
    folder = tmp_path_factory.mktemp("antelog")
    os.environ.update(ANTELOG_LEDGER=str(folder / "ledger"), ANTELOG_KEY_FILE=str(folder / "key.pem"))
    shared = Ledger(folder / "ledger")
    yield shared
    recorder.close()
    assert shared.command("verify")["status"] == "intact"


@pytest.fixture
def run(ledger):
    with antelog.run("test") as started:
        yield started
