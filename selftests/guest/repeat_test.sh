#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cozctl run --repeat: what is counted, and what ends the runs.
# shellcheck disable=SC2016 # the variables are the command's

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

errand=$PROGRAMS/errand
FETCH=errand.c:$(line_number errand.c 'line: fetch')

# fetch_ns: how long that line takes, timed at 100 times its work.
fetch_ns() {
	local began

	began=$(now_ms)
	"$errand" 10000
	echo $((($(now_ms) - began) * 1000000 / 100))
}

run cozctl run --repeat 300 --fixed-line "$FETCH" --fixed-speedup 80 -- "$errand"
check_complete "a short command is profiled by repeating it" profile.jsonl
check_equal "each run is a visit" "$(distinct profile.jsonl throughput .name)" end-to-end
check_equal "all in one run of the profile" "$(grep -c '"event":"startup"' profile.jsonl)" 1
check_between "the time that the line would save is its real time" \
	"$(cozctl report --json profile.jsonl |
		jq ".results[0] | .slope * .baseline_ns / $(fetch_ns)")" 0.9 1.1

run cozctl run --repeat 60 -p errand_done -o named.jsonl -- "$errand"
check_complete "a point may be named" named.jsonl
check_equal "and is then the only one" "$(distinct named.jsonl throughput .name)" errand_done
check_matches "the runs are told" "$stderr" 'ran .*errand 60 times'
check_equal "cozctl's own code is left out" "$(grep -c 'cozctl\|repeater\.c' named.jsonl)" 0

run cozctl run --repeat 100000 -d 0.5 -o timed.jsonl -- "$errand"
check_matches "--duration ends the runs" "$stderr" 'ran .*errand [0-9]{1,3} time'

echo input >input
run cozctl run --repeat 3 -o few.jsonl -- cat <input
check_equal "each of N runs reads a file on standard input anew" "$stdout" $'input\ninput\ninput'
check_refused "too few runs are no success" '3 runs' 'raise --repeat'
check_equal "and the scope is not blamed" "$(grep -c -- -scope <<<"$stderr")" 0

run cozctl run --repeat 9 -o failed.jsonl -- sh -c 'echo >>runs; [ $(wc -l <runs) != 2 ] || exit 42'
check_status "a failure's status passes through" 42
check_equal "and ends the runs" "$(wc -l <runs)" 2

settings=(grep -h '^Sig[BI]' /proc/self/status)
run env --ignore-signal=CHLD,HUP cozctl run --repeat 2 -o signals.jsonl -- "${settings[@]}"
check_equal "every run has our signal settings" "$stdout" \
	"$(for _ in 1 2; do env --ignore-signal=CHLD,HUP "${settings[@]}"; done)"

for signal in TERM KILL; do
	rm -f repeater
	cozctl run --repeat 100000 -o "$signal.jsonl" -- sh -c 'echo $PPID >>repeater' 2>/dev/null &
	agent=$!
	wait_until 20 test -s repeater
	kill "-$signal" "$agent"
	wait "$agent" 2>/dev/null
	check "SIG$signal to cozctl ends the runs" \
		wait_until 20 test ! -e "/proc/$(head -n 1 repeater)/exe"
done

finish
