#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --max-slowdown holds, or says why it can't.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# Most of each experiment's time is a pause for the other thread.
OPTIONS=(-p progress --fixed-line "$("$WORKLOAD" --hot-line)" --fixed-speedup 60)

# shellcheck disable=SC2317
has_resumed() {
	jq -es 'any(.virtual_speedup > 0 and .start_ns > 1e10)' bounded.jsonl >/dev/null
}

# most_paused FILE: in seconds, over any 10.
most_paused() {
	jq -s 'map(select(.event == "experiment")) | . as $all | map(.start_ns as $from |
		$all | map(select(.start_ns >= $from and .start_ns < $from + 1e10).paused_ns) |
		add / 1e9) | max' "$1"
}

start_workload sleep-beside-hot
run cozctl attach "$target" "${OPTIONS[@]}" -o free.jsonl -d 9
check_between "unbounded, the pauses exceed it" "$(most_paused free.jsonl)" 0.48 10

cozctl attach "$target" "${OPTIONS[@]}" -o bounded.jsonl --max-slowdown 5 2>log &
agent=$!
sleep 14
# A rest lasts up to 10 s, and what it frees may go to a drag, or to a window that is not kept.
check "a bounded run goes on once it has rested" wait_until 120 has_resumed
stop_agent
check_complete "and is whole" bounded.jsonl
note "paused: $(most_paused free.jsonl) s unbounded, $(most_paused bounded.jsonl) s bounded"
check_between "and keeps the bound" "$(most_paused bounded.jsonl)" 0.05 0.48

run cozctl attach "$target" "${OPTIONS[@]}" -o tight.jsonl -d 2 --max-slowdown 0.1
check_matches "a bound that is too tight is explained" "$stderr" 'max-slowdown 0.1 .*Raise it'
check_equal "and nothing is paused" "$(most_paused tight.jsonl)" 0

finish
