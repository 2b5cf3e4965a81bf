#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every workload of the benchmark runs, and three are measured. The soak measures more.

# shellcheck source=selftests/guest/accuracy.sh
. "$SRCDIR/selftests/guest/accuracy.sh"

declare -A children=([pool-attached]=1 [pool-outside]=0 [pool-beside-hot]=0)

# shellcheck disable=SC2317
has_visits() {
	[ -s "$1" ] && [ "$(od -An -tu4 -N4 "$1")" -ge 10 ]
}

for name in $("$BUILD/bench/workload" --list | cut -d' ' -f1); do
	control=$(mktemp -p /dev/shm)
	"$BUILD/bench/workload" "$name" "$control" &
	target=$!
	check "$name makes progress" wait_until 20 has_visits "$control"
	[ -z "${children[$name]:-}" ] ||
		check_equal "$name: its client is a child only if attached" \
			"$(pgrep -cP "$target")" "${children[$name]}"
	stop_target
	rm "$control"
done

measure mutex 50 20
measure socket 27 20
measure outside-spinlock 0 6

finish
