#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A stripped Go program: time on the thread's own stack goes to the calling line, and a function
# counts once for each call.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# marked NAME: FILE:LINE of that mark.
marked() {
	grep -rn "// @$1 " "$SRCDIR/selftests/fixtures/go" | cut -d: -f1,2 | sed 's|.*/||'
}

# profile WORK OPTION...: for a second, with no pauses and no collector.
profile() {
	GOGC=off GOMAXPROCS=1 "$BUILD/programs/depot" "$1" 1000000000 &
	target=$!
	sleep 0.1
	run cozctl attach "$target" -d 1 --fixed-speedup 0 -o "$1.jsonl" -p main.served "${@:2}"
	kill "$target"
}

# selected_share FILE: the part of the time that the module found beneath the target.
selected_share() {
	jq -s 'map(select(.event == "experiment")) |
		(map(.selected_ns) | add) / (map(.sampled_ns) | add)' "$1"
}

# visits NAME: those of that point, for each round.
visits() {
	jq -s --arg name "$1" 'def total($point): map(select(.name == $point).delta // 0) | add;
		total($name) / total("main.served")' count.jsonl
}

for work in trace clock native grow; do
	profile $work --what-if "$(marked $work)"
	check_complete "$work: the program is profiled" $work.jsonl
	check_between "$work: the time is beneath the calling line" \
		"$(selected_share $work.jsonl)" 0.8 1.05
done

profile count --what-if main.roomy -p main.roomy -p "body=$(marked body)" -p depot/stock.Take
check_complete "a function is a target by its name" count.jsonl
check_between "a function whose stack grows counts once" "$(visits main.roomy)" 0.98 1.02
check_between "so does a line of it" "$(visits body)" 0.98 1.02
check_between "an inlined function counts in both its copies" "$(visits depot/stock.Take)" 1.96 2.04

finish
