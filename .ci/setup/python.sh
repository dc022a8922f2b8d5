# Python and the packages that its tests need, from conda-forge. The prefix is kept between runs.
python_packages=(python=3.12 gymnasium=1.2 numpy pandas pyarrow pytest ruff mypy)
python_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/antelog/python"
if [ "$(cat "$python_prefix/.packages" 2>/dev/null)" != "${python_packages[*]}" ]; then
  rm -rf "$python_prefix"
  micromamba create --yes --quiet --prefix "$python_prefix" --override-channels --channel conda-forge \
    "${python_packages[@]}"
  echo "${python_packages[*]}" >"$python_prefix/.packages"
fi
export ANTELOG_PYTHON="$python_prefix/bin/python"
