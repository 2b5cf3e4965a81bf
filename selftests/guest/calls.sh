# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of --latency FUNCTION share, on top of common.sh.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# time_calls FUNCTION...: attaches to $target, and leaves calls.jsonl.
time_calls() {
	rm -f calls.jsonl
	run cozctl attach -d 3 -o calls.jsonl --fixed-speedup 0 "${@/#/--latency=}" "$target"
}

# sum_of FUNCTION KEY
sum_of() {
	jq -s --arg name "$1" "map(select(.name == \$name).$2 // 0) | add" calls.jsonl
}

mean_ms() {
	jq -n "$(sum_of "$1" flight_ns) / $(sum_of "$1" departures) / 1e6"
}
