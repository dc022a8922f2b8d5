# The two ways in which the setup scripts and the benchmarks install programs.

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# apt_install <package>…
apt_install() {
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# conda_install <name> <package>… prints the folder of their programs, which is kept until the list changes.
conda_install() {
  local prefix="${XDG_CACHE_HOME:-$HOME/.cache}/antelog/$1"
  shift
  if [ "$(cat "$prefix/.packages" 2>/dev/null)" != "$*" ]; then
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 || return
    echo "$*" >"$prefix/.packages"
  fi
  echo "$prefix/bin"
}
