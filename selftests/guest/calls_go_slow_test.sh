#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --latency FUNCTION on goroutines, which overlap, change threads, panic and have their stacks moved.

# shellcheck source=selftests/guest/calls.sh
. "$SRCDIR/selftests/guest/calls.sh"

start_ticker calls-go
time_calls main.serve
check_complete "a Go function is timed" calls.jsonl
check_between "as the program itself times it" \
	"$(jq -n "$(mean_ms main.serve) * 1e6 / $(tail -n 1 ticks)")" 0.95 1.05
check_between "all six clients' calls are seen" "$(jq -s '
	(map(.flight_ns // 0) | add) / (map(select(.selected) | .duration_ns) | add)' calls.jsonl)" 5.3 6.5
check_matches "those that panic are left out" "$stderr" "calls of main.serve never returned"
check_between "the program runs on" "$(tocks_in 1)" 4 6

finish
