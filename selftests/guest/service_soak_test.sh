#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A client, a proxy and a contained backend, profiled as a whole beside a busy bystander.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

DESIGNED_GAIN=25
TRUTH_MARGIN=2
MARGIN=4

# programs_in FILE: those whose lines were tried.
programs_in() {
	distinct "$1" experiment '.selected.file | split("/") | last'
}

run "$BUILD/bench/service"
check_status "the service is measured" 0
note "$stdout"
check_equal "its cgroup is gone" "$(find /sys/fs/cgroup -name 'coz-bench-*')" ""

for domain in cgroup all; do
	row=$(grep "^| --$domain " <<<"$stdout")
	IFS='|' read -r _ _ rank truth _ error bystander alone _ <<<"${row// /}"
	note "$(cozctl report "service-$domain.jsonl")"
	check_equal "--$domain ranks the backend's bottleneck first" "$rank" 1
	check_between "--$domain: the true gain is as designed" "${truth%±*}" \
		$((DESIGNED_GAIN - TRUTH_MARGIN)) $((DESIGNED_GAIN + TRUTH_MARGIN))
	check_between "--$domain: the report is near it" "${error%±*}" "-$MARGIN" "$MARGIN"
	check_between "--$domain: the bystander gains nothing" "${bystander%(*}" "-$MARGIN" "$MARGIN"
	check_between "--$domain: nor when it alone is tried" "${alone%(*}" "-$MARGIN" "$MARGIN"
	check_matches "--$domain tries the other programs too" \
		"$(programs_in "service-$domain.jsonl")" 'backend\.c.*bystander\.c'
done

finish
