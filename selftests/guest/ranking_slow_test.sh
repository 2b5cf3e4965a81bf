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
check_between "the filter's loop is ranked first" "$(jq '.results[0].line' report.json)" \
	$((filter - 1)) "$filter"

hottest=$(jq -s 'map(select(.event == "sample")) | max_by(.count).location.line' profile.jsonl)
check_between "the archive's check burns the most CPU" "$hottest" $((archive - 1)) "$archive"
check "and is called a background loop, or gains under half as much" \
	jq -e "any(.spin_waits[]; .line == $hottest) or (.results[0].slope as \$best |
		any(.results[]; .line == $hottest and .slope < \$best / 2))" report.json

finish
