#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --max-slowdown, where sampling and probes alone would exceed the bound.

# shellcheck source=selftests/guest/slowdown.sh
. "$SRCDIR/selftests/guest/slowdown.sh"

start_metered 200 1
run cozctl attach "$target" -p tick --max-slowdown 2 --fixed-line "$HOT" --speedups 50 -d 21
check_bound "frequent visits" 2
# The line is 40% of the work, and the probes add a little to that. The few windows that fit have
# a sampling error of 0.02.
check_between "the gain is not scaled down by the rests" "$(hot_result slope)" 0.28 0.48

run cozctl attach "$target" -p tick --max-slowdown 0.1 --speedups 50 -d 1 -o tight.jsonl
check_refused "a bound that can't be kept is an error" "0.1 can't be kept" 'Raise the bound'

finish
