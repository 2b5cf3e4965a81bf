#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A real server as Debian builds it, attached while it serves a benchmark.
# timeout: 3600

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

redis=$BUILD/redis

ask() {
	"$redis/redis-cli" -h 127.0.0.1 "$@" 2>&1
}

# statistic NAME
statistic() {
	ask info stats | tr -d '\r' | sed -n "s/^$1://p"
}

# Each question is a command too, so only a clear rise counts.
# shellcheck disable=SC2317
is_serving() {
	local before

	before=$(statistic total_commands_processed)
	sleep 0.5
	[ $(($(statistic total_commands_processed) - before)) -gt 100 ]
}

if ! [ -x "$redis/redis-server" ]; then
	fail "redis is built" "On the host, run: make redis"
	finish
fi

"$redis/redis-server" --bind 127.0.0.1 --save '' >redis.log &
target=$!
check "redis starts" wait_until 30 grep -q 'Ready to accept' redis.log
ask set canary alive >/dev/null
"$redis/redis-benchmark" -h 127.0.0.1 -q -l -n 20000 -t set,get,lpush,lpop >benchmark.log 2>&1 &
benchmark=$!
check "it serves before the attach" wait_until 20 is_serving

cozctl attach "$target" -p processCommand -d 10 2>agent.err &
agent=$!
wait_until 30 has_experiments profile.jsonl
check "it serves during the attach" is_serving
wait "$agent" || status=$?
stderr=$(<agent.err)
check_complete "the attach succeeds" profile.jsonl

note "$(cozctl report profile.jsonl | head -n 15)"
check_matches "the report names redis's source lines" \
	"$(cozctl report --json profile.jsonl | jq -r ".results[] | $SHORT_LOCATION")" \
	'(server|networking|connection|dict|sds|zmalloc|ae|ae_epoll)\.[ch]:[0-9]+'

check "it serves afterwards" is_serving
check_equal "its data is intact" "$(ask get canary)" alive
check_equal "it answered no command with an error" "$(statistic total_error_replies)" 0
check "the benchmark never lost its server" kill "$benchmark"

finish
