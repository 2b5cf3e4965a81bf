#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The report gives true gains for lines that wait, under a quota, and for a faster disk.
# timeout: 600

# shellcheck source=selftests/guest/waits.sh
. "$SRCDIR/selftests/guest/waits.sh"

lines=(sleep-lock fsync-alone remote-lock quota-one)
measure "${lines[@]}" disk
check_row sleep-lock 43 45 3
check_row fsync-alone 39 42 3
check_row remote-lock 43 46 3
check_row quota-one 29 31 3
check_between "their mean error is at most 1.5 points" \
	"$(for row in "${lines[@]}"; do cell "$row" 6; done |
		awk '{ sum += $1 < 0 ? -$1 : $1 } END { print sum / NR }')" 0 1.5
check_row disk 11 12 4

finish
