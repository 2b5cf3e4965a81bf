#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each form of -p counts what it should.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# per_round NAME: the point's visits for each one of `once`.
per_round() {
	jq -s --arg name "$1" '
		def visits(n): map(select(.event == "throughput" and .name == n).delta) | add;
		visits($name) / visits("once")' forms.jsonl
}

# check_count NAME POINT EXPECTED: an experiment may end amid a round.
check_count() {
	check_between "$1" "$(per_round "$2")" "$(($3 - 1)).95" "$3.05"
}

# The code starts as far into the file as into memory.
offset=$(nm "$PROGRAMS/pointed" | sed -n 's/^0*\(.*\) t once$/\1/p')

start_ticker pointed
run cozctl attach -d 4 -o forms.jsonl -p once -p "offset=pointed:0x$offset" -p twice \
	-p "line=pointed.c:$(line_number pointed.c 'line: thrice')" -p usdt:pointed:guarded \
	-p syscall:getppid -p library=libc:getpgrp "$target"
check_complete "all the forms go in one run" forms.jsonl
check_count "OBJECT:0xOFFSET counts calls" offset 1
check_count "FUNCTION counts inlined calls" twice 2
check_count "FILE:LINE counts the passes of an unrolled loop" line 3
check_count "usdt: counts every site, behind a semaphore" usdt:pointed:guarded 4
check_count "syscall: counts system calls" syscall:getppid 5
check_count "LIB:FUNCTION counts calls into a library" library 6

run cozctl attach -d 1 -o none.jsonl -p usdt:pointed:garded "$target"
check_refused "an unknown probe is refused, with the nearest" usdt:pointed:guarded
run cozctl attach -d 1 -o none.jsonl -p syscall:getpppid "$target"
check_refused "so is an unknown system call" 'nearest.*getppid'
run cozctl attach -d 1 -o none.jsonl -p libc:strlen "$target"
check_refused "an IFUNC is refused" IFUNC
run cozctl attach -d 1 -o none.jsonl -p "pointed:$(printf %#x $((0x$offset + 1)))" "$target"
check_refused "an offset inside an instruction is refused" 'No function begins'

run cozctl attach -d 4 -o calm.jsonl -p usdt:pointed:guarded "$target"
check_complete "the target has come to no harm" calm.jsonl
check_equal "a cheap probe draws no warning" "$(grep -c 'fire so often' <<<"$stderr")" 0

start_ticker pointed -f
run cozctl attach -d 2.5 -o hot.jsonl -p once "$target"
check_contains "a probe that fires too often is warned of" "$stderr" 'fire so often'

stop_target
rm forms.jsonl
run cozctl run -o forms.jsonl --fixed-speedup 0 -p once=awkward:once -p pair=awkward:count_inline \
	-p "lock=awkward:awkward.c:$(line_number awkward.c 'line: lock')" -p nop=awkward:long_nop \
	-p "rep=awkward:awkward.c:$(line_number awkward.c 'line: rep')" \
	-p usdt=usdt:awkward:awkward:nop5 -- "$PROGRAMS/awkward" 500
check_complete "instructions that can't be probed have others stand in" forms.jsonl
check_count "a locked instruction is counted" lock 1
check_count "so is each of two in a row" pair 2
check_count "and a long nop" nop 3
check_count "and a USDT probe on one" usdt 1
check_count "a string instruction counts once, however often it repeats" rep 1

run cozctl run -o none.jsonl -p hopeless -- "$PROGRAMS/awkward"
check_refused "if none can stand in, run says so" "hopeless: .*can't safely probe 'lock inc" FILE:LINE
check_equal "before the command starts" "$stdout" ''
start_ticker awkward -1
run cozctl attach -d 1 -o none.jsonl -p hopeless "$target"
check_refused "and so does attach" "hopeless: .*can't safely probe 'lock inc" FILE:LINE

finish
