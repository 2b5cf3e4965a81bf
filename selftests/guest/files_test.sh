#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A target that builds, runs and deletes programs: we name them all, and hold none for long.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

BRIEF=brief.c:$(line_number brief.c 'line: brief')
BUILDER=("$PROGRAMS/builder" "$PROGRAMS/brief-bare" small)
ON_BRIEF="select((.selected | $SHORT_LOCATION) == \"$BRIEF\")"

# build_in FOLDER COUNT: profiles that many distinct programs, each of which is sure to be sampled.
build_in() {
	run cozctl run -p tested -o "$1.jsonl" -- \
		"$PROGRAMS/builder" "$PROGRAMS/sampled-bare" "$1" "$2" distinct
}

# unnamed FOLDER FIRST END: the numbers of those in that range that its profile doesn't name.
unnamed() {
	jq -rs --argjson first "$2" --argjson past "$3" '[range($first; $past)] - [.[] |
		select(.event == "sample") | .location | select(.file | endswith("/sampled.c")) | .object |
		capture("/test-(?<number>[0-9]+)").number | tonumber] | join(" ")' "$1.jsonl" 2>&1
}

mkdir small roomy
mount -t tmpfs -o size=8m small small
build_in small 300
check_complete "300 programs of 64 kB come and go on a disk of 8 MB" small.jsonl
# While the agent first reads the C library, so tight a disk has no room for all that wait for it.
# That takes it 0.7 s, in which up to 140 of them run.
check_equal "the last hundred are all named" "$(unnamed small 200 300)" ""
build_in roomy 200
check_equal "with room to spare, so are the first" "$(unnamed roomy 0 200)" ""

"${BUILDER[@]}" 1000000 distinct >/dev/null &
target=$!
run cozctl points -d 1.5 "$target"
check_status "the search for points holds none of them either" 0
check "so the build goes on" kill -0 "$target"
stop_target
rm -f small/*

# The first experiments may all go to the builder. Eight make a sampling error of 0.04 ms.
# shellcheck disable=SC2317
has_tried_brief() {
	[ -e once.jsonl ] && [ "$(grep -c '"event":"experiment".*/brief\.c' once.jsonl)" -ge 8 ]
}

# In a network namespace of its own, cozctl can't even see the module's netlink family.
unshare --net cozctl run -p tested -o once.jsonl -- "${BUILDER[@]}" 1000000 once &>log &
agent=$!
wait_until 60 has_tried_brief
read -r target <"/proc/$agent/task/$agent/children"
kill -STOP "$target"
check "the file system of a program that has exited can be unmounted" wait_until 5 umount small
stop_agent KILL 2>/dev/null
stop_target 2>/dev/null
check_between "a program that comes back is still sped up: its time in the line at each visit, in ms" \
	"$(jq -s "[range(length - 1) as \$i | [(.[\$i] | select(.event == \"experiment\") |
		$ON_BRIEF | .selected_ns), .[\$i + 1].delta] | select(length == 2)] |
		(map(.[0]) | add) / (map(.[1]) | add) / 1e6" once.jsonl)" 1.2 1.8

reads() {
	sed -n 's/^syscr: //p' "/proc/$agent/io"
}

start_ticker ticker
cozctl attach --comm ticker -p no_such_function -o never.jsonl 2>log &
agent=$!
wait_until 30 grep -q Waiting log
# A sample at a new address makes the agent read the code there, to see whether it spins.
kill -STOP "$target"
sleep 0.5
before=$(reads)
sleep 1
check_equal "an agent that waits for a program does not poll /proc" "$(reads)" "$before"
stop_agent

finish
