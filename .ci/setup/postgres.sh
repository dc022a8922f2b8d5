# PostgreSQL's programs, from which the tests start servers of their own.
source "$(dirname "${BASH_SOURCE[0]:-$0}")/../install.sh"
if ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
  apt_install postgresql-common
  # Otherwise the package makes and starts a server of its own, which would outlive the run.
  echo 'create_main_cluster = false' | as_root tee -a /etc/postgresql-common/createcluster.conf >/dev/null
  apt_install postgresql
fi
