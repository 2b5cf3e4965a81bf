#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's redis: stripped, with no frame pointers, and with jemalloc.

# shellcheck source=selftests/guest/servers.sh
. "$SRCDIR/selftests/guest/servers.sh"

PROFILE_SECONDS=5
HOTTEST_SECONDS=6

ask() {
	redis-cli -h 127.0.0.1 "$@" 2>&1
}

# statistic NAME
statistic() {
	ask info stats | tr -d '\r' | sed -n "s/^$1://p"
}

# shellcheck disable=SC2317
work_done() {
	statistic total_commands_processed
}

redis-server --bind 127.0.0.1 --save '' >redis.log &
target=$!
check "redis starts" wait_until 30 grep -q 'Ready to accept' redis.log
ask set canary alive >/dev/null
redis-benchmark -h 127.0.0.1 -q -l -n 20000 -t set,get,lpush,lpop &>load.log &
load=$!

profile_under_load 2 -p processCommand "$target"
check_ranked processCommand redis-check-rdb
check_hottest_gain "writing replies is half of its time" 29 profile.jsonl \
	-p processCommand "$target"

check_equal "its data is intact" "$(ask get canary)" alive
check_equal "it answered no command with an error" "$(statistic total_error_replies)" 0
check "the load never lost its server" kill "$load"

finish
