#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Rate-limited load and spin-waits are reported in place of gains.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

start_workload rate-limited
run cozctl attach "$target" -p progress --until-confident -d 60 -o open.jsonl
note "$stderr"
check_equal "an open loop is announced once" "$(grep -c 'progress is rate-limited' <<<"$stderr")" 1
check_contains "and ends --until-confident" "$stderr" 'no ranking can settle'
sed '/"event":"runtime"/,$d' open.jsonl >killed.jsonl
run cozctl report killed.jsonl
check_matches "even a killed run's report gives the remedy" "$stdout" 'rate-limited.*closed loop'
check_equal "and no gain" "$(cozctl report --json open.jsonl | jq '.results | length')" 0

start_workload spin-wait
line=$("$WORKLOAD" --hot-line spin-wait)
cozctl attach "$target" -p progress --fixed-line "$line" -o spin.jsonl 2>spin.log &
wait_until 60 grep -qs spin_waits spin.jsonl
wait_until 20 has_experiments spin.jsonl $(($(grep -c '"event":"experiment"' spin.jsonl) + 8))
kill $!
wait $!
note "$(<spin.log)"
check_equal "a spin-wait is announced once" "$(grep -c "$line is a spin-wait" spin.log)" 1
check_equal "and reported in place of a gain" \
	"$(cozctl report --json spin.jsonl | jq -c '[.spin_waits, .results | length]')" '[1,0]'
check_between "it gets no more high speedups" \
	"$(sed '1,/spin_waits/d' spin.jsonl | jq -s 'map(.virtual_speedup // 0) | max')" 0.05 0.25

finish
