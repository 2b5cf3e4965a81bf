#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Time in libc, the vDSO and the kernel is charged to the calling line, without frame pointers.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

line_of() {
	echo "delegator.c:$(line_number delegator.c "line: $1")"
}

# share FILE LINE...: their part of the samples.
share() {
	jq -s "map(select(.event == \"sample\")) | (map(.count) | add) as \$all |
		map(select((.location | $SHORT_LOCATION) | IN(\$ARGS.positional[])).count) |
		(add // 0) / \$all" "$1" --args "${@:2}"
}

start_ticker delegator
# With no speedup there are no pauses, in which no stack would be walked.
run cozctl attach "$target" -p tick -d 5 --fixed-line "$(line_of qsort)" --fixed-speedup 0 \
	-o profile.jsonl
check_complete "the program is profiled" profile.jsonl

for work in memcpy malloc vdso syscall; do
	check_between "$work: the calling line has its fifth" \
		"$(share profile.jsonl "$(line_of $work)")" 0.17 0.23
done
# Its braces have code too.
body=$(line_number delegator.c 'line: compare')
callback=("delegator.c:"{$((body - 1)),"$body",$((body + 1))})
check_between "qsort: the line and its callback have their fifth" \
	"$(share profile.jsonl "$(line_of qsort)" "${callback[@]}")" 0.17 0.23
check_between "the callback, being innermost, keeps its own time" \
	"$(share profile.jsonl "${callback[@]}")" 0.05 0.11
check_between "selecting the call selects all beneath it" \
	"$(jq -s 'map(select(.event == "experiment")) |
		(map(.selected_ns) | add) / (map(.sampled_ns) | add)' profile.jsonl)" 0.17 0.24

read -r stacks unreached < <(jq -r 'select(.stacks) | "\(.stacks) \(.stacks_unreached)"' \
	profile.jsonl)
note "$unreached of $stacks stacks reached no line in scope"
check_between "a stack is walked each millisecond" "$stacks" 4500 5200
check_between "at most 1% of them reach no line in scope" "$unreached" 0 $((stacks / 100))

for name in libc syscall; do
	hot_line=$("$WORKLOAD" --hot-line $name)
	start_workload $name
	run cozctl attach "$target" -p progress -d 2 --fixed-line "$hot_line" -o $name.jsonl
	check_between "the $name benchmark's time is on its hot line" \
		"$(share $name.jsonl "${hot_line##*/}")" 0.35 0.45
done

finish
