#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Python's functions: in a container, under run, and when they can't be seen.

# shellcheck source=selftests/guest/runtimes.sh
. "$SRCDIR/selftests/guest/runtimes.sh"

# It has a /tmp of its own, and is pid 1 there. Python is at /mnt, since the cache may be in /tmp.
python=$(realpath "$RUNTIMES/python3")
# shellcheck disable=SC2016
start_job unshare --pid --mount --fork --kill-child sh -c \
	'mount --bind "$0" /mnt && mount -t tmpfs none /tmp && exec /mnt/bin/python3 -X perf -c "$1"' \
	"${python%/bin/*}" "$(<"$JOBS/job.py")"
read -r inner <"/proc/$target/task/$target/children"
run cozctl attach "$inner" -p syscall:write -d 4 -o inner.jsonl
check_complete "it is profiled in its container" inner.jsonl
check_equal "its function leads, and not the interpreter" "$(result inner.jsonl "" .target)" \
	'<string>:price'
check_gain inner.jsonl '<string>:price' 31 46

start_job "$RUNTIMES/python3" "$JOBS/job.py"
run cozctl attach "$target" -p syscall:write -d 20 -o blind.jsonl
check_refused "without its flag, the run says how much is unseen, and gives the flag" \
	"(9[0-9]|100)% of the CPU time is in Python code that can't be seen" '-X perf'
check_matches "so does doctor" "$(runtime_finding "$target")" "can't be seen.*-X perf"
stop_target

run cozctl run -p syscall:write -d 5 --what-if 'tax>add_up' --speedups 0,50 -o run.jsonl -- \
	timeout 6 "$RUNTIMES/python3" "$JOBS/job.py"
check "run turns the map on, and finds a call once it is made" has_experiments run.jsonl
check_gain run.jsonl 'job.py:tax>job.py:add_up' 6 16
check_equal "and leaves no map behind" "$(find /tmp -maxdepth 1 -name 'perf-*.map' -newer output)" ""

finish
