#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs that mark their own progress: with our coz.h, or with counters that they look up.
# shellcheck disable=SC2016 # the variables are the command's

# shellcheck source=selftests/guest/marks.sh
. "$SRCDIR/selftests/guest/marks.sh"

start_ticker marked 500000 4 600
# The first few windows go from item to item, and each may cut three off a batch. This has 500.
run cozctl attach "$target" -d 10 --fixed-speedup 0
check_marks "slow marks" 4
check_flight "slow marks"

start_ticker marked 500 1000 600
for attempt in first second; do
	rm -f profile.jsonl
	run cozctl attach "$target" -d 3 --fixed-speedup 0
	check_marks "fast marks, $attempt attach" 1000
	check_equal "fast marks, $attempt attach: only some visits trap" \
		"$(figure 'map(select(.name == "item") | .delta % 16) | .[-3:] | add')" 0
done

start_ticker marked 0 1000 600
rm -f profile.jsonl
run cozctl attach "$target" -d 3 --source-scope '%'
check_complete "a program that does little but mark has a profile" profile.jsonl
check_equal "no line of coz.h is sampled or selected" \
	"$(jq '(.selected // .location).file // empty' profile.jsonl | grep -c 'coz\.h"')" 0
stop_target

rm -f profile.jsonl
# Requests of a microsecond would show only what an emulator charges for each mark.
# The share in flight is sampled, and scatters by under 0.01 in a run of this length.
run cozctl run --fixed-speedup 0 -- "$PROGRAMS/marked-lookup" 20000 25 9
check_marks "looked-up counters" 25
check_flight "looked-up counters"

rm -f profile.jsonl
run cozctl run --fixed-speedup 0 -- \
	sh -c '"$0" 500 1000 3 & "$0" 500 1000 3; wait' "$PROGRAMS/marked-lookup"
check_complete "a script's programs are given counters" profile.jsonl
check_equal "and they share them" "$(distinct profile.jsonl throughput .name)" "batch item request"

run cozctl run -o other.jsonl -- ls /proc/self/fd
check_equal "the command gets no extra descriptor" "$stdout" \
	"$(run ls /proc/self/fd; echo "$stdout")"
run cozctl run -o other.jsonl -p syscall:write -- sh -c 'cat /proc/$$/maps'
check_equal "nothing is preloaded for a named point" "$(grep -c coz-preload <<<"$stdout")" 0

finish
