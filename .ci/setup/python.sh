# Python and the packages that its tests need. 3.12 is the latest for which CI's conda-forge has Gymnasium 1.
source "$(dirname "${BASH_SOURCE[0]:-$0}")/../install.sh"
ANTELOG_PYTHON="$(conda_install python python=3.12 gymnasium=1.2 numpy pandas pyarrow pytest ruff mypy)/python"
export ANTELOG_PYTHON
