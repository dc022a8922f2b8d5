# Go's code for signed notes and Merkle proofs, which judges ours; openssl as a timestamp authority; and unzip.
source "$(dirname "${BASH_SOURCE[0]:-$0}")/../install.sh"
if [ ! -d /usr/share/gocode/src/golang.org/x/mod/sumdb ] || ! hash go openssl unzip 2>/dev/null; then
  apt_install golang-go golang-golang-x-mod-dev openssl unzip
fi
