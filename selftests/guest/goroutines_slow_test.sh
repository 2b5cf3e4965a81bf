#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Go programs against the truth: an HTTP service under wrk, and goroutines that move between threads.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# measure ROW OPTION...: sets the row's $leader, $error, $slope and $share.
measure() {
	run "$BUILD/bench/runtimes" --rounds 2 "$@"
	check_status "$1 is measured" 0
	note "$stdout"
	read -r leader error slope share < <(awk -F ' [|] ' 'END { print $2, $5, $6, $7 }' <<<"$stdout")
}

measure go --seconds 8
check_equal "the service's bottleneck leads, and not its handler" "$leader" "\`shop:main.price\`"
check_between "its gain is true" "$error" -7 7
check_between "and so is its share of the path" "$(jq -n "$share / $slope")" 0.8 1.2

measure fan-out-fine --seconds 2 --shared
check_between "the path does not stay in the sleeps of Go's monitor" \
	"$(cozctl report --json runtimes-fan-out-fine.jsonl | jq '.paths[0].parts.timer // 0')" 0 0.1
check_between "it goes through the goroutines' work" "$share" 30 70

finish
