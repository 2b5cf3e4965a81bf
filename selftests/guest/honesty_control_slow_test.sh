#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs that are often idle, but set their own rate, get no verdict.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# slope_of PROFILE FILE:LINE
slope_of() {
	cozctl report --json "$1" |
		jq --arg line "${2##*/}" 'first(.results[] | select(.target | endswith($line))).slope'
}

for name in pool-outside sleep; do
	start_workload "$name"
	run cozctl attach "$target" -p progress -d 10 -o "$name.jsonl"
	check_complete "$name is profiled" "$name.jsonl"
	check_equal "with no false alarm" "$(grep -c '"rate_limited\|spin_waits' "$name.jsonl")" 0
	check_contains "a limit is ruled out" "$(<"$name.jsonl")" '"not_rate_limited":["progress"]'
	check_between "and its gain is reported" \
		"$(slope_of "$name.jsonl" "$("$WORKLOAD" --hot-line)")" 0.32 0.41
done
check_between "the sleep, which is half of the time, gains more" \
	"$(cozctl report --json sleep.jsonl | jq '.results[0].slope')" 0.46 0.53

start_workload serial
run cozctl attach "$target" -p progress --until-confident -d 60 -o settled.jsonl
note "$stderr"
check_contains "--until-confident ends by itself" "$stderr" 'the ranking is settled'
run cozctl attach "$target" -p progress --until-confident -d 0.5 -o capped.jsonl
check_contains "or says that -d ended it" "$stderr" '--duration ran out'

finish
