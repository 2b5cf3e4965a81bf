#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What it costs to attach to a cgroup of many processes or threads, and how slow a shell is under
# --all. Run it as: scripts/bench scale

set -euo pipefail
shopt -s inherit_errexit

PROGRAMS=$(dirname "$0")/../programs
GROUP=/sys/fs/cgroup/coz-bench-$$
SLAB=/sys/kernel/slab/coz_member
COMMANDS=20

now_us() {
	echo "${EPOCHREALTIME/./}"
}

# await FILE: until the last background job has written to it.
await() {
	until [ -s "$1" ]; do
		kill -0 $!
		sleep 0.1
	done
}

# spawn PROGRAM ARGUMENT...: starts it in the group, and waits for its first output.
spawn() {
	: >"$scratch/ready"
	(echo 0 >"$GROUP/cgroup.procs" && exec "$PROGRAMS/$1" "${@:2}") >"$scratch/ready" &
	await "$scratch/ready"
	disown
}

empty_group() {
	echo 1 >"$GROUP/cgroup.kill"
	until grep -q 'populated 0' "$GROUP/cgroup.events"; do
		sleep 0.1
	done
}

# start_agent OPTION...: sets $agent, once it has begun its profile.
start_agent() {
	: >"$scratch/profile"
	cozctl attach "$@" -o - >"$scratch/profile" 2>/dev/null &
	agent=$!
	await "$scratch/profile"
}

# A crowd that makes no progress gives no experiment, for which the agent fails.
stop_agent() {
	kill "$agent"
	wait "$agent" || true
	empty_group
}

# The cache may be merged with others, so only differences mean anything.
slab_bytes() {
	echo 1 >"$SLAB/shrink"
	echo $(($(cut -d' ' -f1 "$SLAB/slabs") * (4096 << $(<"$SLAB/order"))))
}

# measure_crowd COUNT KIND
measure_crowd() {
	local before began

	spawn crowd "$2" "$1"
	before=$(slab_bytes)
	began=$(now_us)
	start_agent --cgroup "$GROUP" -p main
	printf '| %d %s | %d ms | %d KiB | %d bytes |\n' "$1" "$2" \
		"$(jq -n "input | (.timestamp_ns / 1e3 - $began) / 1e3 | round" "$scratch/profile")" \
		"$(awk '/VmHWM/ { print $2 }' "/proc/$agent/status")" \
		$((($(slab_bytes) - before) / $1))
	stop_agent
}

# time_commands LABEL
time_commands() {
	local began

	for _ in $(seq "$COMMANDS"); do
		began=$(now_us)
		find /etc -maxdepth 1 | wc -l >/dev/null
		echo $(($(now_us) - began))
	done | jq -rs --arg label "$1" \
		'"| \($ARGS.named["label"]) | \(add / length / 1e3 | round) ms | \(max / 1e3 | round) ms |"'
}

if [ $# -gt 0 ]; then
	echo "Usage: scripts/bench scale"
	[ "$1" = --help ]
	exit
fi
scratch=$(mktemp -d)
mkdir "$GROUP"
trap 'empty_group; rmdir "$GROUP"; rm -r "$scratch"' EXIT

echo "| Members | Time to attach | The agent's peak memory | The module's, for each |"
echo "|---|--:|--:|--:|"
measure_crowd 100 processes
measure_crowd 1000 processes
measure_crowd 1000 threads
measure_crowd 10000 threads

printf '\n| %d pipelines in a shell | Mean | Worst |\n|---|--:|--:|\n' "$COMMANDS"
spawn ticker
time_commands "to warm the caches" >/dev/null
time_commands "beside a busy program"
start_agent --all --max-slowdown none -p tick --fixed-function task --fixed-speedup 100
sleep 1
time_commands "under --all, at a speedup of 100%"
stop_agent
