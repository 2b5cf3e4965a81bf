# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Predictions against really halving the line,
# as the report gives them after a run with default options.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

TRUTH_MARGIN=1
MARGIN=4

# measure NAME GAIN SECONDS: the workload has GAIN by construction, which checks the truth itself.
measure() {
	local name=$1 gain=$2 row truth report

	run "$BUILD/bench/accuracy" --no-coz --seconds "$3" "$name"
	check_status "$name is measured" 0
	row=$(grep "^| $name " <<<"$stdout")
	note "$row"
	IFS='|' read -r _ _ truth report _ <<<"${row// /}"
	# With more threads than CPUs, the truth itself varies with where the scheduler puts them.
	check_between "$name: the true gain is as designed" \
		"$(jq -n "(${truth%±*} - $gain | fabs) - 2 * ${truth#*±}")" \
		-100 "$TRUTH_MARGIN"
	check_between "$name: the report is near it" "${report%(*}" \
		$((gain - MARGIN)) $((gain + MARGIN))
	check_equal "$name: no verdict is false" "${stdout##*False verdicts: }" 0.
}
