#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A client, a proxy and a contained backend, profiled as a whole beside a busy bystander. The
# margins are wide enough for a noisy host.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

MARGIN=10
DESIGNED_GAIN=25
# An emulator makes predictions low here: see docs/accuracy.md.
LEAST_ERROR=-25

bottleneck=$(basename "$("$BUILD/bench/service-backend" --line)")

# programs_in FILE: those whose lines were tried.
programs_in() {
	distinct "$1" experiment '.selected.file | split("/") | last'
}

run "$BUILD/bench/service" --seconds 64 --rounds 1
check_status "the service is measured" 0
note "$stdout"
check_equal "its cgroup is gone" "$(find /sys/fs/cgroup -name 'coz-bench-*')" ""

for domain in cgroup all; do
	row=$(grep "^| --$domain " <<<"$stdout")
	read -r _ first truth _ _ _ _ _ error _ _ bystander _ <<<"${row//|/}"
	note "$(cozctl report "service-$domain.jsonl")"
	check_equal "--$domain ranks the backend's bottleneck first" "$first" "$bottleneck"
	check_between "--$domain: the true gain is as designed" "$truth" \
		$((DESIGNED_GAIN - MARGIN)) $((DESIGNED_GAIN + MARGIN))
	check_between "--$domain: the prediction is near it" "$error" "$LEAST_ERROR" "$MARGIN"
	check_between "--$domain: the bystander gains nothing" "$bystander" "$LEAST_ERROR" "$MARGIN"
	check_matches "--$domain tries the other programs too" \
		"$(programs_in "service-$domain.jsonl")" 'backend\.c.*bystander\.c'
done

finish
