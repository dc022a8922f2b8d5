#!/usr/bin/env bash
# Times the Python client beside MLflow on SQLite. It needs micromamba, and a built dist/.
set -euo pipefail
prefix="${XDG_CACHE_HOME:-$HOME/.cache}/antelog/bench-python"
[ -x "$prefix/bin/python" ] || micromamba create --yes --quiet --prefix "$prefix" --override-channels \
  --channel conda-forge python=3.12 mlflow-skinny sqlalchemy alembic gymnasium=1.2 numpy >&2
folder="$(cd "$(dirname "$0")" && pwd)"
export MLFLOW_DISABLE_TELEMETRY=true
PYTHONPATH="$folder/../../python" exec "$prefix/bin/python" "$folder/compare.py" "$@"
