#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Daemons, workers that are replaced, and storms of short processes.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

run cozctl run -p serve --fixed-speedup 0 -o daemon.jsonl -- "$PROGRAMS/prefork" 2 0
check_complete "a daemon that forks twice is profiled" daemon.jsonl
check_contains "the exit of its first process is told" "$stderr" "profiling what it left running"
check_between "until its end, through many workers" "$(cat prefork.workers)" 8 10000
check_between "whose visits are counted to the last" "$(jq -s \
	'(map(.start_ns // empty) | max) / (map(.duration_ns // empty) | last)' daemon.jsonl)" 0.85 1

run cozctl run -p serve -d 1.5 -o timed.jsonl -- "$PROGRAMS/prefork" 60 7
target=$(<prefork.pid)
check_status "the first process's status passes through" 7
check "--duration ends the profile of a daemon" has_experiments timed.jsonl
check "which runs on" kill -0 "$target"

run cozctl attach "$target" -p serve -d 1.5 -o attached.jsonl
check_complete "attach follows the workers that come later" attached.jsonl
check_equal "and tries their lines" "$(selected attached.jsonl | grep -c "$CHORE")" 1
stop_target

# An experiment takes some 40 jobs, and the first few may go to what make does as it starts.
printf 'job%%:\n\t@%s\n' "$PROGRAMS/errand" >Makefile
run cozctl run -p errand_done -o build.jsonl -- make -j4 job{1..500}
check_complete "a parallel build is profiled" build.jsonl
check_contains "by the lines of its short processes" "$(selected build.jsonl)" \
	"errand.c:$(line_number errand.c 'line: fetch')"
check_equal "of which none is missed" "$(grep -c 'could not be followed' build.jsonl)" 0

finish
