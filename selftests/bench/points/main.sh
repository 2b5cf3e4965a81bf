#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What `cozctl points` finds in real servers, and how soon. Run it as: scripts/bench points
# shellcheck disable=SC2016

set -euo pipefail
shopt -s inherit_errexit

HERE=$(dirname "$(readlink -f "$0")")
BUILD=$(realpath "$(dirname "$0")/..")
# shellcheck source=selftests/bench/unguided.sh
. "$HERE/../unguided.sh"
# shellcheck source=selftests/bench/runtimes/services.sh
. "$HERE/../runtimes/services.sh"

MAX_SECONDS=5
ROWS=(redis nginx postgres go go-stripped java node python)
# What the program does once for each request of its load.
declare -A UNITS=(
	[redis]='processCommand|processCommandAndResetClient|call|getCommand'
	[nginx]='ngx_http_((create|process|free)_request|core_run_phases)'
	[postgres]='usdt:postgresql:transaction__(start|commit)'
	[go]='main\.handle'
	[go-stripped]='main\.handle'
	[java]=syscall:read
	[node]=syscall:writev
	[python]=syscall:sendto
)

# load PROGRAM ARGUMENT...
load() {
	taskset -c "$CLIENT_CPU" "${PACKAGED[@]}" "$SERVERS/$1" "${@:2}" >/dev/null &
	started+=($!)
}

start_redis() {
	launch 'Ready to accept' "${PACKAGED[@]}" "$SERVERS/usr/bin/redis-server" \
		--bind 127.0.0.1 --port "$REDIS_PORT" --save ''
	load usr/bin/redis-benchmark -h 127.0.0.1 -p "$REDIS_PORT" -q -l -n 1000000 -t get
}

start_nginx() {
	seq 1000 >"$scratch/full"
	cat >"$scratch/nginx.conf" <<-END
	daemon off;
	user root;
	pid nginx.pid;
	error_log stderr notice;
	events {}
	http {
		access_log off;
		$(printf '%s_temp_path temporary; ' client_body proxy fastcgi uwsgi scgi)
		server { listen 127.0.0.1:$PORT; root .; }
	}
	END
	launch 'start worker process ' "${PACKAGED[@]}" "$SERVERS/usr/sbin/nginx" -p "$scratch" \
		-c nginx.conf -e stderr
	start_load
}

# It drops its privileges, and may then be unable to reach the cache by its own path.
start_postgres() {
	local tools=usr/lib/postgresql/15/bin

	mount --mkdir --bind "$SERVERS" /run/servers
	tar -C "$scratch" -xf "$SERVERS/database.tar"
	chown -R nobody "$scratch"
	launch 'ready to accept' "${PACKAGED[@]//$SERVERS//run/servers}" \
		setpriv --reuid nobody --regid nogroup --clear-groups \
		"/run/servers/$tools/postgres" -D data -h 127.0.0.1 -k '' -c jit=off
	PGSSLMODE=disable PGGSSENCMODE=disable \
		load "$tools/pgbench" -h 127.0.0.1 -U postgres -n -M prepared -c 4 -T 600 postgres
}

run_row() {
	local began server

	case $1 in
	redis | nginx | postgres) "start_$1" ;;
	*) start_service "$1"; start_load ;;
	esac
	server=$pid
	sleep 2
	began=$EPOCHREALTIME
	cozctl points --json "$server" >"points-$1.json" || die "cozctl points failed on $1"
	jq -r --arg row "$1" --arg unit "^(${UNITS[$1]})\$" --argjson began "$began" \
		--argjson ended "$EPOCHREALTIME" --argjson most "$MAX_SECONDS" '
		($ended - $began) as $took | .points[:3] as $first |
		"| \($row) | \($took * 10 | round / 10) | " +
		($first | map("`\(.name)` \(.rate | round)") | join(", ")) + " | " +
		if $took <= $most and any($first[]; .name | test($unit)) then "met |" else "missed |" end
		' "points-$1.json"
	# Or it would start other workers.
	kill -STOP "$server"
	pkill -KILL -P "$server" || true
	stop_all
}

for row; do
	[ -n "${UNITS[$row]:-}" ] || die "there is no row '$row'. The rows are: ${ROWS[*]}."
done
[ $# -gt 0 ] || set -- "${ROWS[@]}"

scratch=$(mktemp -d -p /run)
trap 'stop_all; rm -r "$scratch"' EXIT

echo '| Server | Seconds | The first three, with visits a second | Target |'
echo '|---|--:|---|---|'
for row; do
	run_row "$row"
done
