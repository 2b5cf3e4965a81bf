#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's PostgreSQL: a process for each connection, with progress counted by its USDT probes.
# timeout: 3600

# shellcheck source=selftests/guest/servers.sh
. "$SRCDIR/selftests/guest/servers.sh"

CLIENTS=4
export PGHOST=127.0.0.1 PGUSER=postgres PGSSLMODE=disable PGGSSENCMODE=disable

ask() {
	psql -XAtc "$1"
}

# shellcheck disable=SC2317
work_done() {
	ask 'select count(*) from pgbench_history'
}

tar -xf "$SERVERS/database.tar"
chown -R nobody data
setpriv --reuid nobody --regid nogroup --clear-groups \
	postgres -D data -h 127.0.0.1 -k '' -c jit=off 2>postgres.log &
target=$!
check "PostgreSQL starts" wait_until 60 grep -q 'ready to accept' postgres.log
pgbench -n -M prepared -c "$CLIENTS" -T 600 &>load.log &
load=$!

# Beside the backends there are the postmaster and its five helpers.
probe=usdt:postgresql:transaction_
profile_under_load $((CLIENTS + 6)) -p "commit=${probe}_commit" \
	--latency "transaction=${probe}_start,${probe}_commit,${probe}_abort" "$target"
check_ranked commit postgres
check_hottest_gain "writing replies is worth optimising" 6.7 profile.jsonl \
	-p "${probe}_commit" "$target"

profile_as_a_whole "commit=${probe}_commit" "$target" "$load"
check_programs postgres pgbench
check_hottest_gain "and so is the client's sending" 7.7 whole.jsonl \
	-p "${probe}_commit" --cgroup "$CGROUP"

check_equal "its books balance" "$(ask 'select (select sum(delta) from pgbench_history) -
	(select sum(abalance) from pgbench_accounts)')" 0
check_equal "it logged no error" "$(grep -E 'ERROR|FATAL|PANIC|terminated' postgres.log)" ""
check_equal "no client lost its server" "$(grep -E 'error|aborted' load.log)" ""
check "the load is still running" kill "$load"
kill -QUIT "$target"
wait "$target"

finish
