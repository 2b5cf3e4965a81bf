#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --no-pause: it runs no experiment, and however it ends its profile gives a ranking.

# shellcheck source=selftests/guest/slowdown.sh
. "$SRCDIR/selftests/guest/slowdown.sh"

# check_ranked NAME FILE: the line that takes most of each round comes first.
check_ranked() {
	run cozctl report --json "$2"
	check_equal "$1" "$status $(jq -r "[.experiments, (.paths[0].targets |
		map(select(.kind == \"line\" and .may_lead))[0] | $SHORT_LOCATION)] | join(\" \")" \
		<<<"$stdout")" "0 0 $TASK"
}

# shellcheck disable=SC2317 # wait_until calls it
has_stacks() {
	[ -e "$1" ] && [ "$(grep -c '"event":"stacks"' "$1")" -ge "$2" ]
}

start_ticker ticker
cozctl attach "$target" --no-pause -p tick -o killed.jsonl 2>log &
agent=$!
wait_until 20 has_stacks killed.jsonl 2
check_equal "the module has begun no experiment" \
	"$(cozctl status --json | jq '.sessions[0].experiments')" 0
stop_agent KILL 2>/dev/null
check_ranked "a killed run is ranked" killed.jsonl

run cozctl attach "$target" --no-pause -p syscall:reboot -d 1.5 -o idle.jsonl
check_refused "a run with no visit fails" 'no progress point was hit'
check "and leaves no profile" test ! -e idle.jsonl
stop_target

run cozctl run --no-pause -o counted.jsonl -- "$PROGRAMS/marked-lookup" 20000 25 1
check_matches "a counter is said to have no path" "$status $stderr" '^0 .*no critical path.* -p'

start_metered 200 1
run cozctl attach "$target" --no-pause -p tick --max-slowdown 2 -d 12
check_between "the bound on the slowdown is kept" "$(worst_slowdown)" -0.5 2.5
check_matches "and the path is written" "$status $stderr" '^0 .*wrote the critical path'
check_between "that takes rests" "$(distinct profile.jsonl runtime '.rested_ns / .duration_ns')" \
	0.1 0.99
check_between "which are no part of the path" \
	"$(value_of "SELECT critical_share FROM shares WHERE target LIKE '%$HOT'" profile.jsonl)" \
	0.3 0.48

finish
