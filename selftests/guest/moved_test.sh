#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A program that moves its text to anonymous memory.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

HEAVY=mover.c:$(line_number mover.c 'line: heavy')
HALVED=(--fixed-line "$HEAVY" --speedups '0,50' -d 3)
CAUSE="the program has moved this code to anonymous or huge pages"

# check_gain NAME FILE: the line has 60% of a round.
check_gain() {
	check_complete "$1" "$2"
	check_between "and its moved line has its gain" \
		"$(cozctl report --json "$2" | jq '.results[0].gain')" 0.27 0.33
}

start_ticker mover part 0
run cozctl attach "$target" -p outside "${HALVED[@]}" -o attach.jsonl
check_gain "a point outside the moved part counts" attach.jsonl
check_contains "a mark inside it is told of" "$stderr" "mark goes uncounted: $CAUSE"
for point in inside usdt:mover:round; do
	run cozctl attach "$target" -p "$point" -d 1 -o refused.jsonl
	check_refused "$point, which is inside, is refused" "$point: $CAUSE" syscall:NAME
done
stop_target

run cozctl run -p syscall:getppid "${HALVED[@]}" -o run.jsonl -- "$PROGRAMS/mover" all 0 4000
check_gain "a command may move all of its text" run.jsonl

# By the time that it moves, these have their breakpoints.
for how in all part; do
	run cozctl run -p inside -p usdt:mover:round -o late.jsonl -- "$PROGRAMS/mover" "$how" 300 2000
	check_contains "a command that copies breakpoints with $how of its text survives" "$stdout" finished
	check_refused "and the cause is told" "progress point inside: $CAUSE" \
		"round goes uncounted: $CAUSE" "mark goes uncounted: $CAUSE"
done

finish
