#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# timeout: 7200
#
# Descriptors and memory stay flat over 100,000 distinct programs, or ROUNDS of them.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

COUNT=${ROUNDS:-100000}

# shellcheck disable=SC2317
has_run() {
	[ "$(wc -l <ticks)" -ge $(($1 / 100)) ]
}

kilobytes() {
	sed -n "s/^$1:[^0-9]*\([0-9]*\) kB/\1/p" "$2"
}

# watch PROGRAMS: sets $descriptors and $disk to their peaks until that many have run.
watch() {
	local open used

	descriptors=0 disk=0
	until has_run "$1" || ! kill -0 "$agent"; do
		open=("/proc/$agent/fd"/*)
		used=$(df --output=used small | tail -n 1)
		descriptors=$((${#open[@]} > descriptors ? ${#open[@]} : descriptors))
		disk=$((used > disk ? used : disk))
		sleep 1.01
	done
	memory=$(kilobytes RssAnon "/proc/$agent/status")
	slab=$(kilobytes SUnreclaim /proc/meminfo)
	note "after $1: $descriptors descriptors, $memory kB in the agent, $slab kB of slab," \
		"$disk kB of disk"
}

# trial HOW COUNT DISK: the first fifth fills the agent's caches.
trial() {
	local early_memory early_slab

	mkdir -p small
	mount -t tmpfs -o "size=$3" small small
	: >ticks
	cozctl run -p tested -o "$1.jsonl" -- \
		"$PROGRAMS/builder" "$PROGRAMS/brief-bare" small $(($2 + 1000)) "$1" >ticks 2>log &
	agent=$!
	watch $(($2 / 5 > 6000 ? $2 / 5 : 6000))
	early_memory=$memory early_slab=$slab
	watch "$2"
	status=0
	wait "$agent" || status=$?
	stderr=$(<log)
	check_complete "$1: the build ends well" "$1.jsonl"
	check_between "$1: descriptors" "$descriptors" 1 64
	check_between "$1: the agent's growth, in kB" $((memory - early_memory)) -4096 4096
	check_between "$1: the kernel's growth, in kB" $((slab - early_slab)) -4096 4096
	check_between "$1: programs that are named" \
		"$(grep -F '"event":"sample"' "$1.jsonl" | grep -o '/test-[0-9]*' | sort -u | wc -l)" \
		$((($2 + 1000) * 99 / 100)) $(($2 + 1000))
	umount small
	rm "$1.jsonl"
}

trial distinct "$COUNT" 8m
trial kept $((COUNT / 10 > 10000 ? COUNT / 10 : 10000)) 72m

finish
