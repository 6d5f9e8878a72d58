#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL server, which SAYSO_TEST_POSTGRES then names.
# Tests need no durability, so fsync is off unless FSYNC=on.
set -euo pipefail

PATH=$PATH:$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
data=$(mktemp -d)
as=()
if [ "$(id -u)" = 0 ]; then
  chown postgres "$data"
  as=(runuser -u postgres -- env "PATH=$PATH")
fi
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
options="-p $port -k $data -h 127.0.0.1 -c max_connections=200 -c fsync=${FSYNC:-off}"

server() { (cd "$data" && "${as[@]}" "$@" >/dev/null); }
trap 'server pg_ctl -D db -m immediate stop; rm -rf "$data"' EXIT
server initdb -D db -U sayso -A trust -E UTF8 --no-sync
server pg_ctl -D db -l log -o "$options" -w start

SAYSO_TEST_POSTGRES=postgresql://sayso@127.0.0.1:$port "$@"
