#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The demo's example: the real bottleneck beats the line that burns the most CPU.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

filter=$(line_number recorder.c 'level * 40503')
archive=$(line_number recorder.c 'hash * 16777619')

"$PROGRAMS/recorder" >/dev/null &
target=$!
wait_until 20 test "/proc/$target/exe" -ef "$PROGRAMS/recorder"
run cozctl attach "$target" -p save_record -d 20
check_complete "the running example is profiled" profile.jsonl
note "$(cozctl report profile.jsonl)"

cozctl report --json profile.jsonl >report.json
check_equal "the filter is ranked first" "$(jq -r '.results[0].target' report.json)" recorder:filter
check_between "and its loop is the first line" \
	"$(jq 'first(.results[] | select(.kind == "line")).line' report.json)" $((filter - 1)) "$filter"

hottest=$(jq -s 'map(select(.event == "sample")) | max_by(.count).location.line' profile.jsonl)
check_between "the archive's check burns the most CPU" "$hottest" $((archive - 1)) "$archive"
check_between "and is never given half of the filter's gain" "$(jq "first(.results[] | select(.kind == \"line\")).slope as \$best |
	[0, (.results[] | select(.line == $hottest).slope / \$best)] | max" report.json)" 0 0.5

# One experiment can rule a line out, and that is too few for a verdict. Twenty are enough.
run cozctl attach "$target" -p save_record -d 12 --fixed-line "recorder.c:$hottest" -o hottest.jsonl
note "$(cozctl report hottest.jsonl)"
cozctl report --json hottest.jsonl >report.json
check "tried alone, it is called a background loop, or of no effect" \
	jq -e '.spin_waits != [] or .results[0].verdict == "no effect"' report.json

finish
