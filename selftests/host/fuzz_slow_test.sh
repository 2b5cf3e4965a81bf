#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A short, seeded round of each fuzzer.

. "$SRCDIR/selftests/tap.sh"

for name in $(basename -s _fuzz.c "$SRCDIR"/selftests/fuzz/*_fuzz.c); do
	run env FUZZ_RUNS=10000 "$SRCDIR/scripts/fuzz" "$name"
	check_status "$name finds no fault" 0
	covered=${stdout#*cov: }
	check_between "and gets into the parser" "${covered%% *}" 100 1e9
done

finish
