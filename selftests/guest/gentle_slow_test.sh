#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --max-slowdown holds, or says why it can't.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# attach FILE OPTION...: most of each experiment's time is a pause for the other thread.
attach() {
	run cozctl attach "$target" -p progress --fixed-line "$("$WORKLOAD" --hot-line)" \
		--fixed-speedup 60 -o "$@"
}

# most_paused FILE: in seconds, over any 10.
most_paused() {
	jq -s 'map(select(.event == "experiment")) | . as $all | map(.start_ns as $from |
		$all | map(select(.start_ns >= $from and .start_ns < $from + 1e10).paused_ns) |
		add / 1e9) | max' "$1"
}

start_workload sleep-beside-hot
attach free.jsonl -d 9
check_between "unbounded, the pauses exceed it" "$(most_paused free.jsonl)" 0.48 10
attach bounded.jsonl -d 14 --max-slowdown 5
check_complete "a bounded run" bounded.jsonl
note "paused: $(most_paused free.jsonl) s unbounded, $(most_paused bounded.jsonl) s bounded"
check_between "keeps the bound" "$(most_paused bounded.jsonl)" 0.05 0.48
check "and goes on once it has rested" \
	jq -es 'any(.virtual_speedup > 0 and .start_ns > 1e10)' bounded.jsonl

attach tight.jsonl -d 2 --max-slowdown 0.1
check_matches "a bound that is too tight is explained" "$stderr" 'max-slowdown 0.1 .*Raise it'
check_equal "and nothing is paused" "$(most_paused tight.jsonl)" 0

finish
