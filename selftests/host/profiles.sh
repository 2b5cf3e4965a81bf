# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Profiles whose answers are known, on top of tap.sh.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

record() {
	printf '{"schema":"coz.profile/v1","event":"%s",%s}\n' "$1" "$2"
}

# experiment FILE LINE SPEEDUP DURATION
experiment() {
	record experiment "\"selected\":{\"file\":\"$1\",\"line\":$2},\"virtual_speedup\":$3,$(
		printf '"duration_ns":%s,"selected_samples":5' "$4")"
	record throughput '"name":"served","delta":100'
}

# profile FILE: its line 7 has a slope of 0.6; /src/hot.c:3 has most samples and no effect.
profile() {
	record startup '"timestamp_ns":1'
	for _ in 1 2 3 4; do
		experiment /src/hot.c 3 0 1000
		experiment /src/hot.c 3 0.5 1000
		experiment "$1" 7 0.5 700
	done
	record runtime '"duration_ns":12000,"warnings":["The load was odd."]'
	record sample '"location":{"file":"/src/hot.c","line":3},"count":300'
	record sample "\"location\":{\"file\":\"$1\",\"line\":7},\"count\":100"
}
