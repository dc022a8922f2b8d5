#!/usr/bin/env bash
# Times the Python client beside MLflow on SQLite. It needs micromamba, and a built dist/.
set -euo pipefail
root="$(cd "$(dirname "$0")/../.." && pwd)"
source "$root/.ci/install.sh"
programs="$(conda_install bench-python python=3.12 mlflow-skinny sqlalchemy alembic gymnasium=1.2 numpy)"
export MLFLOW_DISABLE_TELEMETRY=true
PYTHONPATH="$root/python" exec "$programs/python" "$root/bench/python/compare.py" "$@"
