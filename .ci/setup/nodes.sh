# Later Node versions from conda-forge, on which a ledger must replay exactly. They are kept between runs.
ANTELOG_OTHER_NODES=''
for node_major in 22 24 26; do
  node_prefix="${XDG_CACHE_HOME:-$HOME/.cache}/antelog/node-$node_major"
  if ! "$node_prefix/bin/node" --version >/dev/null 2>&1; then
    rm -rf "$node_prefix"
    micromamba create --yes --quiet --prefix "$node_prefix" --override-channels --channel conda-forge "nodejs=$node_major"
  fi
  ANTELOG_OTHER_NODES+="${ANTELOG_OTHER_NODES:+:}$node_prefix/bin/node"
done
export ANTELOG_OTHER_NODES
