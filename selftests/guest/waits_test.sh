#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The report gives true gains for lines that wait, under a quota, and for a faster disk or more CPUs.
# timeout: 600

. "$SRCDIR/selftests/tap.sh"

trap '"$SRCDIR/scripts/vm-device" remove' EXIT

# cell ROW COLUMN: of the benchmark's table, whose third column is the truth and sixth the error.
cell() {
	awk -F '|' -v row=" $1 " -v column="$2" \
		'$2 == row { split($(column + 1), words, " "); print words[1] }' <<<"$stdout"
}

# check_row ROW LOW HIGH MAX_ERROR: the truth is known by arithmetic to be from LOW to HIGH.
check_row() {
	check_between "$1: the real change gains what it should" "$(cell "$1" 3)" "$2" "$3"
	check_between "$1: the report is within $4 points of that" "$(cell "$1" 6)" "-$4" "$4"
}

lines=(sleep-lock fsync-alone remote-lock quota-one)
run "$BUILD/bench/waits" "${lines[@]}" quota-each quota-spinning idle-server disk cpu-serial \
	cpu-rivals-napper
check_status "each program is profiled" 0
note "$stdout"

check_row sleep-lock 43 45 3
check_row fsync-alone 39 42 3
check_row remote-lock 43 46 3
check_row quota-one 29 31 3
check_between "their mean error is at most 1.5 points" \
	"$(for row in "${lines[@]}"; do cell "$row" 6; done |
		awk '{ sum += $1 < 0 ? -$1 : $1 } END { print sum / NR }')" 0 1.5
check_row quota-each 29 31 5
check_row quota-spinning 18 22 6
check_row idle-server -0.5 0.5 1.5
check_row disk 11 12 4
check_row cpu-serial 0 2 4
check_row cpu-rivals-napper 49 51 4

finish
