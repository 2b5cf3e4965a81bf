#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Predictions against really halving the line,
# as the report gives them after a run with default options.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

TRUTH_MARGIN=1
MARGIN=4

# The gain that each workload has by construction, which checks the measure of the truth itself.
# Six threads at a barrier on two CPUs fall short of their 20: the mean of 24 runs is 17.5.
declare -A designed=([serial]=20 [barrier-slower]=30 [barrier-faster]=0 [mutex]=50 [socket]=27
	[six-independent]=20 [six-barrier]=18)
# These meet so often that a short run will do.
declare -A fine=([openmp]=29 [outside-spinlock]=0 [semaphore-one-cpu]=37 [beside-sleeper]=30
	[ring]=20)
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

# measure NAME DESIGNED_GAIN SECONDS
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

for name in "${!designed[@]}"; do
	measure "$name" "${designed[$name]}" 20
done
for name in "${!fine[@]}"; do
	measure "$name" "${fine[$name]}" 6
done

finish
