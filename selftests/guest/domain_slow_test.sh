#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Domains of many members, and a shell under --all.

# shellcheck source=selftests/guest/domain.sh
. "$SRCDIR/selftests/guest/domain.sh"

SLAB=/sys/kernel/slab/coz_member

# slab FILE: the cache may be merged with others, so only differences mean anything.
slab() {
	echo 1 >"$SLAB/shrink"
	cut -d' ' -f1 "$SLAB/$1"
}

# check_crowd KIND COUNT
check_crowd() {
	: >ready
	spawn "$PROGRAMS/crowd" "$1" "$2" >ready
	wait_until 120 test -s ready
	start_agent --cgroup "$GROUP" -p main
	check_equal "$2 $1 all join" "$(members)" $(($2 + 1))
	stop_agent
	empty_group
}

check_crowd processes 300
check_crowd threads 3000

# shellcheck disable=SC2317
members_are_freed() {
	[ $(($(slab objects) - objects_before)) -lt 200 ]
}

spawn "$PROGRAMS/ticker" >/dev/null
start_agent --cgroup "$GROUP" -p "$PROGRAMS/ticker:tick" --fixed-speedup 10
wait_until 20 has_experiments profile.jsonl
objects_before=$(slab objects)
: >ready
spawn "$PROGRAMS/crowd" storm 3000 >ready
check "3,000 short processes come and go" wait_until 200 test -s ready
check "none stays a member" wait_until 20 has_members 1
check "and their memory is freed" wait_until 20 members_are_freed
stop_agent
check_complete "the profile is whole" profile.jsonl
check_equal "none was missed" "$(distinct profile.jsonl runtime .missed_members)" 0
empty_group

# time_commands: sets $mean_ms and $worst_ms.
time_commands() {
	local began took sum=0

	worst_ms=0
	for _ in {1..20}; do
		began=$(now_ms)
		find /etc -maxdepth 1 | wc -l >/dev/null
		took=$(($(now_ms) - began))
		sum=$((sum + took))
		worst_ms=$((took > worst_ms ? took : worst_ms))
	done
	mean_ms=$((sum / 20))
}

start_ticker ticker
time_commands
free_ms=$mean_ms
note "a pipeline, alone: mean $mean_ms ms, worst $worst_ms ms"
start_agent --all --max-slowdown none -p tick --fixed-line "$TASK" --fixed-speedup 100
wait_until 20 has_experiments profile.jsonl
time_commands
stop_agent
note "under --all at 100%: mean $mean_ms ms, worst $worst_ms ms"
check_complete "--all at a speedup of 100% records" profile.jsonl
check_equal "with no bound" "$(distinct profile.jsonl startup '.settings.max_slowdown | type')" null
check_between "a shell stays usable" "$mean_ms" 0 $((3 * free_ms))
check_between "and no command hangs" "$worst_ms" 0 500

finish
