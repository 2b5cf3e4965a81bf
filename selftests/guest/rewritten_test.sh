#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Progress points in files that are written over while they are probed.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

mkdir bin
mount -t tmpfs bin bin
cp "$PROGRAMS"/{awkward,marked} bin

# A stopped agent keeps its probe on the old contents.
PROGRAMS=bin start_ticker awkward -1
cozctl attach "$target" -p awkward:once --fixed-speedup 0 -o old.jsonl 2>log &
agent=$!
wait_until 20 has_experiments old.jsonl
kill -STOP "$agent"
stop_target
cat "$PROGRAMS/awkward" >bin/awkward
run cozctl run -p awkward:once --fixed-speedup 0 -o new.jsonl -- bin/awkward 300
check_complete "another session's probe on a file's old contents doesn't hide the new" new.jsonl
stop_agent KILL 2>/dev/null

# While the program is stopped, its marks move to a denser level.
PROGRAMS=bin start_ticker marked 12000 10 600
cozctl attach "$target" --fixed-speedup 0 -o touched.jsonl 2>log &
agent=$!
wait_until 20 has_experiments touched.jsonl
kill -STOP "$target"
touch bin/marked
# The levels move between experiments, and one that has no visits lasts until its deadline.
check "a file that changes under its marks is told of" wait_until 70 grep -q 'written over' log
kill -CONT "$target"
wait_until 20 has_experiments touched.jsonl $(($(grep -c '"event":"experiment"' touched.jsonl) + 3))
stop_agent INT
check_complete "and the run goes on" touched.jsonl
check "and so do the counts" jq -es 'map(select(.name == "item").delta) | last > 0' touched.jsonl
stop_target
umount bin

finish
