# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Runs rows of the benchmark of waits, and judges them.

# shellcheck source=selftests/tap.sh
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

measure() {
	run "$BUILD/bench/waits" "$@"
	check_status "each program is profiled" 0
	note "$stdout"
}
