#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --latency, on a server whose requests take 1 ms, or one in 25 about 8 ms more on the hot line.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

REQUEST=request=request_begin,request_end,slow_end

# start_server THREADS: sets $target and $hot.
start_server() {
	stop_target
	: >hot
	"$BUILD/bench/latency-target" slow "$1" >hot &
	target=$!
	wait_until 20 test -s hot
	hot=$(<hot)
}

# result FILE MEASURE KEY
result() {
	cozctl report --json "$1" | jq ".results[] | select(.measure == \"$2\") | .$3"
}

start_server 1
run cozctl attach "$target" --latency $REQUEST --fixed-line "$hot" --speedups 0,50 -d 20 -o one.jsonl
check_complete "requests with two ends are recorded" one.jsonl
check_equal "with no warning of drift" "$(grep -c drift <<<"$stderr")" 0
note "$(cozctl report one.jsonl)"
check_between "the mean is about 1.3 ms" "$(result one.jsonl latency baseline_ns)" 1.28e6 1.42e6
check_between "p99 is about 11 ms" "$(result one.jsonl p99 baseline_ns)" 10e6 12e6
check_between "the slow path is a quarter of the mean" "$(result one.jsonl latency slope)" 0.19 0.28
check_between "most of p99" "$(result one.jsonl p99 slope)" 0.78 1
check_between "and none of p50" "$(result one.jsonl p50 slope)" -0.03 0.03

run cozctl attach "$target" --latency request_begin,slow_end -d 4 -o drift.jsonl
check_equal "a forgotten end is warned of once" "$(grep -c 'drift apart' <<<"$stderr")" 1
check_contains "and the report repeats it" "$(cozctl report drift.jsonl 2>&1)" 'drift apart'
check_equal "and has no latency to rank" "$(cozctl report --json drift.jsonl |
	jq '.points[0].latency.experiments // 0')" 0

start_server 4
run cozctl attach "$target" --latency $REQUEST --fixed-line "$hot" --speedups 0 -d 4 -o busy.jsonl
check_equal "requests in flight at the attach are no drift" "$(grep -c drift <<<"$stderr")" 0
check_between "and all four threads' requests are seen in flight" "$(jq -s '
	(map(.flight_ns // 0) | add) / (map(select(.selected) | .duration_ns) | add)' busy.jsonl)" \
	3.85 4.05
check_between "but no more" "$(jq -s 'map(.outstanding // 0) | max' busy.jsonl)" 0 4

finish
