#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs that are often idle, but set their own rate, get no verdict.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

for name in pool-outside sleep; do
	start_workload "$name"
	run cozctl attach "$target" -p progress -d 10 -o "$name.jsonl"
	check_complete "$name is profiled" "$name.jsonl"
	check_equal "with no false alarm" "$(grep -c 'rate_limited\|spin_waits' "$name.jsonl")" 0
	check_between "and its gain is reported" \
		"$(cozctl report --json "$name.jsonl" | jq '.results[0].slope')" 0.32 0.41
done

start_workload serial
run cozctl attach "$target" -p progress --until-confident -d 60 -o settled.jsonl
note "$stderr"
check_contains "--until-confident ends by itself" "$stderr" 'the ranking is settled'
run cozctl attach "$target" -p progress --until-confident -d 0.5 -o capped.jsonl
check_contains "or says that -d ended it" "$stderr" '--duration ran out'

finish
