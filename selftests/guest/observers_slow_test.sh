#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A target that gdb or perf record is watching too, during experiments at a high speedup.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

start_ticker ticker -t
cozctl attach "$target" -p tick --fixed-line "$CHORE" --fixed-speedup 80 2>log &
agent=$!
wait_until 30 has_experiments profile.jsonl 2

run perf record --no-buildid --no-bpf-event -e cpu-clock -F 500 -p "$target" -- sleep 1
check_matches "perf records its own samples" "$status $(perf report --stats)" \
	'^0 .*SAMPLE events: +[1-9][0-9]'

run gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set auto-solib-add off' -p "$target" \
	-ex 'break task' -ex continue -ex stepi -ex continue -ex 'info breakpoints' -ex detach
check_matches "gdb stops at its breakpoint" "$status $stdout" '^0 .*already hit 2 times'
check_equal "and sees no signal" "$(grep -c 'received signal' <<<"$stdout")" 0

before=$(grep -c '"event":"experiment"' profile.jsonl)
check "experiments go on" wait_until 30 has_experiments profile.jsonl $((before + 2))
stop_agent
check_complete "the profile is whole" profile.jsonl
check "and the target runs on" test "$(tocks_in 0.5)" -gt 0

finish
