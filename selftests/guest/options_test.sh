#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The options that choose points, lines and speedups.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# attach FILE OPTION...
attach() {
	run cozctl attach "$target" -o "$1" "${@:2}"
	check_complete "attach ${*:2}" "$1"
}

speedups() {
	distinct "$1" experiment '.virtual_speedup + 0'
}

# first_speedups FILE
first_speedups() {
	jq -cs 'map(.virtual_speedup // empty)[:6]' "$1"
}

# stray_ticks FILE: the most by which a window's ticks differ from ten for each of its tocks.
stray_ticks() {
	jq -s 'def visits($name): map(select(.event == "throughput" and .name == $name).delta);
		[visits("tick"), visits("tock")] | transpose | map(.[0] - 10 * .[1] | fabs) | max' "$1"
}

start_ticker ticker

# priority_while_recording NICE
priority_while_recording() {
	nice -n "$1" cozctl attach "$target" -p tick -o "nice$1.jsonl" 2>/dev/null &
	wait_until 20 has_experiments "nice$1.jsonl" 1
	cut -d' ' -f19 "/proc/$!"/task/*/stat | sort -n | head -n 1
	kill $!
	wait $!
}

check_equal "cozctl raises its priority" "$(priority_while_recording 0)" -10
check_equal "but keeps one that it was given" "$(priority_while_recording 5)" 5

attach fixed.jsonl -p tick -p tock -d 2 --fixed-line "programs/$CHORE" --speedups 0,50
check_equal "--fixed-line takes a path's suffix" "$(selected fixed.jsonl)" "$CHORE"
check_equal "--speedups gives the only speedups" "$(speedups fixed.jsonl)" "0 0.5"
# A window may begin and end anywhere between two tocks.
check_between "each -p is counted apart: ten ticks to a tock" "$(stray_ticks fixed.jsonl)" 0 9

attach speedup.jsonl --progress "$TICK" --duration 1 --fixed-speedup 35 --source-scope '%/ticker.c'
check_contains "-p takes FILE:LINE" "$(distinct speedup.jsonl throughput .name)" "$TICK"
check_matches "--fixed-speedup gives the only speedup" "$(speedups speedup.jsonl)" '^(0 )?0.35$'
check_equal "a source scope keeps other files out" \
	"$(distinct speedup.jsonl sample '.location.file | split("/") | last')" ticker.c

attach scope.jsonl -p tick -d 1 -s '*/nothing.c' -s '*chore*'
check_equal "-s repeats, and takes * as a wildcard" \
	"$(distinct scope.jsonl experiment '.selected.file | split("/") | last')" ticker_chore.h

for run in 7-first 7-again 8-first; do
	cozctl attach "$target" -p tick -d 3 --fixed-line "$TASK" --seed "${run%-*}" -o "$run.jsonl" \
		2>/dev/null
done
check_equal "a seed repeats its speedups" "$(first_speedups 7-again.jsonl)" \
	"$(first_speedups 7-first.jsonl)"
check "another seed gives others" \
	test "$(first_speedups 8-first.jsonl)" != "$(first_speedups 7-first.jsonl)"

"$BUILD/bench/workload" serial &
second=$!
wait_until 20 test "/proc/$second/exe" -ef "$BUILD/bench/workload"
run cozctl attach "$target" "$second" -p tick -d 1 -o two.jsonl
check_complete "attach takes two processes" two.jsonl
check_matches "and samples both" "$(distinct two.jsonl sample .location.file)" 'work\.c.*ticker\.c'
{ kill "$second"; wait "$second"; } 2>/dev/null

finish
