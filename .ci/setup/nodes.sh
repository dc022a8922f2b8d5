# Later Node versions, on which a ledger must replay exactly.
source "$(dirname "${BASH_SOURCE[0]:-$0}")/../install.sh"
ANTELOG_OTHER_NODES=''
for node_major in 22 24 26; do
  ANTELOG_OTHER_NODES+="${ANTELOG_OTHER_NODES:+:}$(conda_install "node-$node_major" "nodejs=$node_major")/node"
done
export ANTELOG_OTHER_NODES
