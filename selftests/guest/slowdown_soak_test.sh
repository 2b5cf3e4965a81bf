#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --max-slowdown against the target's own speed, for each kind of cost.
# timeout: 3600

# shellcheck source=selftests/guest/slowdown.sh
. "$SRCDIR/selftests/guest/slowdown.sh"

# shellcheck disable=SC2317
samples() {
	cozctl status --json | jq '.sessions[0].samples'
}

# Leaves the agent stopped only if its session is awake: at rest there is nothing to bound.
# shellcheck disable=SC2317
stop_while_awake() {
	local before

	kill -STOP "$agent"
	before=$(samples)
	[ "$(samples)" -gt "$before" ] || ! kill -CONT "$agent"
}

# try NAME ARGUMENT...: of the program.
try() {
	start_metered "${@:2}"
	run cozctl attach "$target" -p tick --max-slowdown 5 -d 20
	check_bound "$1" 5
	note "$(cozctl report profile.jsonl 2>&1)"
}

try "CPU-bound" 2000 1
try "pauses" 2000 1 1
try "switches between CPUs" 10 50 1
try "switches on one CPU" 10 50 0
try "probes" 5 1

start_metered 10 50 0
run cozctl attach "$target" -p syscall:write --max-slowdown 5 -d 12
check_bound "system calls" 5

start_metered 2000 1
run taskset -c 0 cozctl attach "$target" -p tick --max-slowdown 5 -d 12
check_bound "an agent on the target's CPU" 5

taskset -c 1 "$PROGRAMS/ticker" >/dev/null &
bystander=$!
start_metered 2000 1
run cozctl attach --all -p "$PROGRAMS/metered:tick" --fixed-line "$TASK" --speedups 90 -d 12
check_bound "--all by default" 10
kill "$bystander"

start_metered 5 1
run cozctl attach "$target" -p tick --max-slowdown 0.2 --speedups 50 -o tight.jsonl
check_refused "a run with no end stops if its bound can't be kept" "0.2 can't be kept"

# From here on the test polls, and on the target's CPU that would count as slowdown.
taskset -pc 1 $$ >/dev/null
for round in $(seq 12); do
	start_metered 5 1
	cozctl attach "$target" -p tick --max-slowdown 5 2>log &
	agent=$!
	wait_until 20 has_experiments profile.jsonl
	check "stop $round: the session is awake" wait_until 120 stop_while_awake
	sleep 10
	kill -CONT "$agent"
	stop_agent
	check_bound "stop $round" 5
done

finish
