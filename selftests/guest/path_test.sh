#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The critical path, with no pause: a line's share of it is the slope of its true gain.
# shellcheck disable=SC2016

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

MARGIN=0.08
HOT=$("$WORKLOAD" --hot-line)

# follow NAME SECONDS OPTION...: records $target, and leaves the report in NAME.json.
follow() {
	run cozctl attach "$target" --no-pause -d "$2" -o "$1.jsonl" "${@:3}"
	stop_target
	check_status "$1 is recorded" 0
	cozctl report --json "$1.jsonl" >"$1.json"
}

# ask_path NAME MEASURE FILTER: prints nothing if there is no such path.
ask_path() {
	jq -r --arg measure "$2" --arg hot "${HOT##*/}" \
		".paths[] | select(.measure == \$measure) | $3" "$1.json"
}

# hot_share NAME MEASURE: a line that the path doesn't list has none of it.
hot_share() {
	ask_path "$1" "$2" \
		"first(.targets[] | select($SHORT_LOCATION == \$hot)).critical_share // 0"
}

# check_slope WORKLOAD SLOPE: the slopes are those that `scripts/bench path` measures.
check_slope() {
	start_workload "$1"
	follow "$1" 2 -p progress
	check_between "$1: the line's share is near $2" "$(hot_share "$1" throughput)" \
		"$(awk "BEGIN { print $2 - $MARGIN }")" "$(awk "BEGIN { print $2 + $MARGIN }")"
}

# lock_line FUNCTION: where the mutex workload calls it.
lock_line() {
	echo "locks.c:$(grep -n "$1" "$SRCDIR/selftests/bench/workload/locks.c" | cut -d: -f1)"
}

check_slope barrier-slower 0.60
check_slope barrier-faster 0
check_slope mutex 0.99
check_slope outside-mutex 0
check_slope sleep-beside-hot 0
check_slope socket 0.54
check_slope pool-outside 0.36

check_matches "the mutex is named by where it is waited for" \
	"$(ask_path mutex throughput '.locks[0].waited_at')" "$(lock_line pthread_mutex_lock)\$"
check_matches "and by where it is released" \
	"$(ask_path mutex throughput '.locks[0].released_at')" "$(lock_line pthread_mutex_unlock)\$"
check_matches "the hot line runs under it" \
	"$(ask_path mutex throughput '.locks[0].under[0].target')" "(${HOT##*/}|:burn_hot)\$"

# Requests take 1 ms, and one in 25 about 8 ms more on the hot line.
"$BUILD/bench/latency-target" slow 1 >hot &
target=$!
wait_until 20 test -s hot
follow requests 4 --latency request=request_begin,request_end,slow_end
check_between "the slow path is most of the slowest requests' time" "$(hot_share requests p99)" 0.78 1
check_between "and a quarter of all requests'" "$(hot_share requests latency)" 0.16 0.32

finish
