#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's PostgreSQL under pgbench, with its WAL on a slow disk. Run it as: scripts/bench postgres
# shellcheck disable=SC2016

set -euo pipefail
shopt -s inherit_errexit

HERE=$(dirname "$(readlink -f "$0")")
# shellcheck source=selftests/bench/unguided.sh
. "$HERE/../unguided.sh"

DEVICE=$HERE/../../../scripts/vm-device
SERVERS=/run/servers
POINT=commit=usdt:postgresql:transaction__commit
CLIENTS=4
SLOW_US=10000
PROFILE_SECONDS=20
WARM_SECONDS=2
TIMING_SECONDS=8
MAX_ERROR=4

usage() {
	cat <<-END
	Usage: scripts/bench postgres [flush|disk]

	pgbench runs $CLIENTS clients against a PostgreSQL whose WAL is on a disk of $SLOW_US us.

	  flush   whether the WAL's flush leads after $PROFILE_SECONDS s with default options
	  disk    --what-if wait:disk, against a disk that is really twice as fast

	It needs a guest, for the disks. The profiles are kept in \$BUILD/bench, as postgres-*.jsonl.
	END
}

stop_postgres() {
	[ -n "$server" ] || return 0
	{ kill "$load"; kill -QUIT "$server"; wait; } 2>/dev/null || true
	server='' load=''
	rm -r "$scratch/data"
	"$DEVICE" remove
}

# await FILE TEXT COUNT PID: until that many of the process's lines hold the text.
await() {
	until [ "$(grep -c "$2" "$1")" -ge "$3" ]; do
		kill -0 "$4" 2>/dev/null || die "a program has ended: $(<"$1")"
		sleep 0.5
	done
}

# start_postgres MICROSECONDS: sets $server and $load, once it is warm on a disk of that latency.
start_postgres() {
	local data=$scratch/data wal=$scratch/disk/wal

	"$DEVICE" disk "$scratch/disk" "$1"
	tar -C "$scratch" -xf "$SERVERS/database.tar"
	mv "$data/pg_wal" "$wal"
	ln -s "$wal" "$data/pg_wal"
	chown -R nobody "$data" "$wal"
	sync -f "$wal"
	: >"$scratch/log"
	: >"$scratch/load"
	# Whole pages in the WAL would make the first minute unlike the rest, as would a vacuum.
	setpriv --reuid nobody --regid nogroup --clear-groups \
		env -C "$data" postgres -D . -h 127.0.0.1 -k '' -c jit=off -c autovacuum=off \
		-c full_page_writes=off -c checkpoint_timeout=1h 2>>"$scratch/log" &
	server=$!
	await "$scratch/log" 'ready to accept' 1 "$server"
	# The default script would queue for the one row of pgbench_branches, and not for the disk.
	pgbench -n -b simple-update -M prepared -c "$CLIENTS" -T 3600 -P 1 &>>"$scratch/load" &
	load=$!
	await "$scratch/load" ^progress "$WARM_SECONDS" "$load"
}

# Prints the transactions a second after the warm-up, and their standard error.
measure_rate() {
	sleep "$TIMING_SECONDS"
	await "$scratch/load" ^progress $((WARM_SECONDS + TIMING_SECONDS)) "$load"
	awk -v first="$WARM_SECONDS" -v n="$TIMING_SECONDS" '
		/^progress/ && ++seen > first && seen <= first + n { sum += $4; squares += $4 * $4 }
		END {
			variance = (squares - sum * sum / n) / (n - 1)
			print sum / n, (variance > 0 ? sqrt(variance / n) : 0)
		}' "$scratch/load"
}

show_flush() {
	local leader place

	start_postgres "$SLOW_US"
	record flush "$server" -p "$POINT" -d "$PROFILE_SECONDS"
	stop_postgres
	print_overview flush
	leader=$(ask_report flush '.results[0].target // "none"')
	place=$(jq -nr --arg leader "$leader" -f "$HERE/flush.jq" "$scratch/flush.jsonl")
	print_verdict "The WAL's flush leads" "\`$leader\` is $place" test "$place" = 'within it'
	echo
}

# true_gain SLOW_RATE ITS_ERROR FAST_RATE ITS_ERROR: prints it and its 95% margin, in percent.
true_gain() {
	# 2.365 is Student's t for eight seconds.
	awk '{
		margin = 2.365 * $1 / $3 * sqrt(($2 / $1) ^ 2 + ($4 / $3) ^ 2)
		printf "%.1f %.1f\n", 100 * (1 - $1 / $3), 100 * margin
	}' <<<"$*"
}

show_disk() {
	local slow fast truth margin gain low high error

	start_postgres $((SLOW_US / 2))
	fast=$(measure_rate)
	stop_postgres
	start_postgres "$SLOW_US"
	slow=$(measure_rate)
	read -r truth margin < <(true_gain "$slow" "$fast")
	printf 'Transactions a second: %.1f, and %.1f on a disk twice as fast. True gain: %s%%.\n\n' \
		"${slow% *}" "${fast% *}" "$truth ± $margin"
	record disk "$server" -p "$POINT" -d "$PROFILE_SECONDS" --what-if wait:disk
	stop_postgres
	read -r gain low high < <(ask_report disk \
		'.results[0] // empty | [.gain, .gain_low, .gain_high | percent] | join(" ")') ||
		die "the report has no row for wait:disk"
	error=$(awk '{ printf "%+.1f", $1 - $2 }' <<<"$gain $truth")
	print_verdict "\`wait:disk\` is within $MAX_ERROR points" \
		"$gain ($low to $high), an error of $error" \
		awk "BEGIN { exit ($error) ^ 2 > $MAX_ERROR ^ 2 }"
	echo
}

case $* in
'' | flush | disk) ;;
--help) usage; exit ;;
*) usage >&2; exit 2 ;;
esac
[ -n "${COZ_MODULE:-}" ] || die "its slow disks exist only in a guest. Unload the module to get one."

# A server that drops its privileges may be unable to reach the cache by its own path.
mountpoint -q "$SERVERS" || mount --mkdir --bind "$(dirname "$0")/../servers" "$SERVERS"
export PATH=$SERVERS/usr/lib/postgresql/15/bin:$PATH
export LD_LIBRARY_PATH=$SERVERS/usr/lib/x86_64-linux-gnu:$SERVERS/lib/x86_64-linux-gnu
export PGHOST=127.0.0.1 PGUSER=postgres PGSSLMODE=disable PGGSSENCMODE=disable

server='' load=''
scratch=$(mktemp -d -p /run)
chmod 755 "$scratch"
trap 'stop_postgres; rm -r "$scratch"' EXIT

[ "$*" = disk ] || show_flush
[ "$*" = flush ] || show_disk
