# Installs PostgreSQL, and starts a server on loopback that dies with this run. The tests find it at POSTGRES_URL.
if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql-common
  # Otherwise the package makes and starts a server of its own, which would outlive the run.
  echo 'create_main_cluster = false' >>/etc/postgresql-common/createcluster.conf
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql openssl
fi

start_postgres() {
  local programs folder port
  local as_postgres=(setpriv --reuid postgres --regid postgres --clear-groups)
  programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
  port=$(node -e "const s = net.createServer().listen(0, '127.0.0.1', () => { console.log(String(s.address().port)); s.close() })")
  folder=$(mktemp -d /tmp/antelog-postgres-XXXXXX)
  echo 'password-of-the-tests' >"$folder/password"
  chown -R postgres "$folder"
  env -C "$folder" "${as_postgres[@]}" "$programs/initdb" -D data -U antelog --pwfile=password \
    -A scram-sha-256 -E UTF8 --locale=C --no-sync >/dev/null
  env -C "$folder" "${as_postgres[@]}" --pdeathsig QUIT "$programs/postgres" -D data -h 127.0.0.1 -p "$port" -k '' \
    >"$folder/log" 2>&1 &
  disown
  export POSTGRES_URL="postgres://antelog:password-of-the-tests@127.0.0.1:$port/postgres"
  for _ in $(seq 300); do
    "$programs/pg_isready" -q -h 127.0.0.1 -p "$port" && return
    sleep 0.1
  done
  cat "$folder/log" >&2
  return 1
}
start_postgres
