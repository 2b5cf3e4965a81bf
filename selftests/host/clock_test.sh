#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The counted guest's time depends on nothing but the instructions that a CPU runs.
# shellcheck disable=SC2016 # the variables are the guest's

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

# The rests let the guest's kernel finish its own chores, and the priority keeps new ones off the CPU.
MEASURE='stopwatch=$BUILD/programs/stopwatch
	measure() { taskset -c 1 chrt -f 1 $stopwatch "$@"; }
	measure 5
	measure 1 file
	for cpu in 0 2; do taskset -c $cpu sh -c "while $stopwatch 0; do :; done" >/dev/null & done
	taskset -c 3 sh -c "while :; do sleep 0.01; done" &
	sleep 0.2
	measure 0'

# measure: prints the nanoseconds of a loop alone, of a host's file, and of the loop beside others.
measure() {
	"$SRCDIR/scripts/vm" --clock counted --cpus 4 --no-build --no-module --timeout 200 -- \
		taskset -c 0 sh -c "$MEASURE" | xargs
}

# check_same NAME NS OTHER_NS PERCENT
check_same() {
	check_between "$1" "$(awk -v a="$2" -v b="$3" 'BEGIN { print 100 * (a / b - 1) }')" "-$4" "$4"
}

# Each read wakes another CPU, which waits for its turn. Over this many, that varies by 0.2%.
head -c 32M /dev/zero >file
read -r alone file beside < <(measure)
check_same "250 million instructions take a second, and the kernel's tick" "$alone" 1.005e9 0.5
check_same "they take as long beside CPUs that are busy, or sleep and wake" "$beside" "$alone" 0.1

for _ in $(seq "$(nproc)"); do
	while :; do :; done &
	load+=($!)
done
read -r loaded_alone loaded_file loaded_beside < <(measure)
kill "${load[@]}"
check_same "and on a loaded host" "$loaded_alone" "$alone" 0.1
check_same "and with both" "$loaded_beside" "$alone" 0.1
check_same "a host's file takes as long to read there too" "$loaded_file" "$file" 2

# edit_of TEXT: the emulator's set-up, on a source file that says that.
edit_of() {
	mkdir -p qemu
	printf '%s\n' "$@" >qemu/file.c
	run bash -c '. "$SRCDIR/scripts/common.sh"; . "$SRCDIR/scripts/patched-qemu.sh"
		work=$PWD edit_qemu file.c s/old/new/'
}

edit_of old other
check_equal "an edit to QEMU is made" "$status $(xargs <qemu/file.c)" "0 new other"
edit_of other
check_matches "one with no place stops the set-up" "$status $stderr" '^1 .*no longer applies.*file.c'
edit_of old other old
check_matches "and so does one with two" "$status $stderr" '^1 .*no longer applies'

finish
