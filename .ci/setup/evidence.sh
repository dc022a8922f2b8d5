# Go's code for signed notes and Merkle proofs, which judges ours; openssl as a timestamp authority; and unzip.
if [ ! -d /usr/share/gocode/src/golang.org/x/mod/sumdb ] || ! hash go openssl unzip 2>/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    golang-go golang-golang-x-mod-dev openssl unzip
fi
