#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --end-to-end gives the true gain of a batch job whose threads turn out to spin.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

LENGTH=8000
HOT=partners.c:$(line_number partners.c 'line: hot')

# time_ms PERCENT: of the job, with that much of the hot line's work.
time_ms() {
	local began

	began=$(now_ms)
	"$PROGRAMS/partners" "$LENGTH" "$1"
	echo $(($(now_ms) - began))
}

truth=$(jq -n "100 - 100 * $(time_ms 50) / $(time_ms 100)")
check_between "really halving the line gains what it should" "$truth" 23 25

for speedup in 0 50 0 50 0 50; do
	cozctl run --end-to-end --fixed-line "$HOT" --fixed-speedup $speedup -- \
		"$PROGRAMS/partners" "$LENGTH" 100 2>>log
done
check_equal "every run goes into lockstep" "$(distinct profile.jsonl experiment '.lockstep | tostring')" true
check_between "the report is within 3 points of the truth" \
	"$(cozctl report --json profile.jsonl | jq ".results[0].gain * 100 - $truth")" -3 3

finish
