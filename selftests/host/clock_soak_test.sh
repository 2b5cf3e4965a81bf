#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each kernel keeps counted time, and so do the other speeds and the most CPUs.
# timeout: 2400
# shellcheck disable=SC2016 # the variables are the guest's

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

# check_guest KERNEL CPUS MIPS MOST: a loop on each CPU at once takes from 1 to MOST times its
# instructions' time. The rest is the kernel's tick.
check_guest() {
	run "$SRCDIR/scripts/vm" --clock counted --kernel "$1" --cpus "$2" --mips "$3" -- bash -c '
		cp "$BUILD/programs/stopwatch" /run
		for ((cpu = 0; cpu < $(nproc); cpu++)); do
			taskset -c $cpu chrt -f 1 /run/stopwatch 2 >/run/time-$cpu &
		done
		wait
		cat /run/time-*'
	check_equal "$1 runs on $2 CPUs" "$status $(wc -l <<<"$stdout")" "0 $2"
	for end in min max; do
		check_between "$1 at $3 MIPS: the $end of their times" \
			"$(jq -s "$end * $3 / 250e9" <<<"$stdout")" 1 "$4"
	done
}

check_guest 6.12 64 1000 1.02
check_guest 6.1 2 500 1.02
check_guest 7.3 8 250 1.02
check_guest debug 2 1000 1.2

finish
