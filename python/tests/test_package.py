import json
from pathlib import Path

import antelog


def test_the_version_is_that_of_the_npm_package():
    manifest = json.loads((Path(__file__).parents[2] / "package.json").read_text())
    assert antelog.__version__ == manifest["version"]
