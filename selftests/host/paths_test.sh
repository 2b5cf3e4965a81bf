#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the subcommands make of a profile that has a critical path and no gain.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

cp "$SRCDIR/selftests/fuzz/seeds/profile.path" path.jsonl
run cozctl report path.jsonl
check_status "a run with no pause is ranked" 0
check_contains "by share" "$stdout" "Look first at a.c:7"
table=$stdout

cozctl export --format v1 -o copy.jsonl path.jsonl
check_equal "an export keeps the paths" "$(cozctl report copy.jsonl)" "$table"
run cozctl export --format coz path.jsonl
check_contains "one that can't says so" "$stderr" "keep no critical path"

run cozctl report --json --top 1 path.jsonl
check_equal "--top limits a path's targets" "$(grep -c '"may_lead"' <<<"$stdout")" 2

sed 's/a:save/a:\\u001b[2J/' path.jsonl >odd.jsonl
run cozctl report odd.jsonl
check_contains "a name stays text" "$stdout" 'What runs under it: a.c:7 in \x1b[2J'
check_equal "everywhere" "$(grep -c $'\e' <<<"$stdout")" 0

trial='"experiment","selected":{"file":"/src/a.c","line":4},"virtual_speedup":0'
trial+=',"duration_ns":1000,"selected_samples":5'
sed -e 's/"no_pause":true//' -e "s|\"stacks\"|$trial|" \
	-e "/\"tree\"/a $(record throughput '"name":"served","delta":100')" path.jsonl >short.jsonl
run cozctl report short.jsonl
check_matches "a run that is too short for a gain fails" "$status $stderr" '^1 .*too little to rank'
check_contains "but shows its path" "$stdout" "Critical path: disk 70%"
check_contains "and its shares" "$stdout" "Look first at a.c:7"

sed 's/"runtime"/&,"rate_limited":["served"]/' short.jsonl >limited.jsonl
run cozctl report limited.jsonl
check_contains "a rate-limited run keeps its path" "$stdout" "Critical path: disk 70%"
check_contains "which promises no gain" "$stdout" "No speedup raises this rate"

finish
