#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Callers, system calls and the kernel are targets, with all that they call.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

CASES=$BUILD/bench/targets-target
OUTER=targets-target:outer

# start_case NAME: sets $target, once it has calibrated its work and made a visit.
start_case() {
	stop_target
	"$CASES" "$1" "/dev/shm/$1" &
	target=$!
	wait_until 20 has_visits "/dev/shm/$1"
	rm "/dev/shm/$1"
}

# has_visits CONTROL_FILE
# shellcheck disable=SC2317
has_visits() {
	[ -s "$1" ] && [ "$(od -An -tu4 -N4 "$1")" -gt 0 ]
}

# line_of CASE: its FILE:LINE.
line_of() {
	"$CASES" --target "$1"
}

# make_report NAME: from NAME.jsonl, as NAME.json and NAME.txt.
make_report() {
	cozctl report --json "$1.jsonl" >"$1.json"
	cozctl report "$1.jsonl" &>"$1.txt"
}

# result NAME TARGET JQ_FILTER: of the result whose target ends so.
result() {
	jq -r --arg target "$2" "first(.results[] | select(.target | endswith(\$target))) | $3" \
		"$1.json"
}

# outer() has 35% of the time itself, and 25% in its callee.
start_case outer
run cozctl attach "$target" -p progress -d 15 -o outer.jsonl
check_complete "a caller is profiled unguided" outer.jsonl
make_report outer
check_equal "the headline is the caller, and not main or the loop" \
	"$(jq -r '.results[0].target' outer.json)" "$OUTER"
check_between "it gains with all that it calls" "$(result outer "$OUTER" .gain)" 0.28 0.32
check_between "its self time is its own" "$(result outer "$OUTER" .self_share)" 0.32 0.38
check_equal "the line that calls it has the same gain" \
	"$(result outer "$(line_of call-line)" '"\(.same_as) \(.gain)"')" \
	"$OUTER $(result outer "$OUTER" .gain)"
check_equal "the run goes on into its lines" \
	"$(result outer "$(line_of outer-self)" '"\(.in_function) \(.same_as)"')" "$OUTER null"
check_between "its own line gains its part" \
	"$(result outer "$(line_of outer-self)" .gain)" 0.145 0.205

run cozctl attach "$target" -p progress -d 2 --what-if outter -o misspelt.jsonl
check_refused "a misspelt function is refused, with the nearest" outter '\<outer\>'

while read -r wrong nearest; do
	run cozctl attach "$target" -p progress -d 2 --what-if "$wrong" -o misspelt.jsonl
	check_refused "$wrong is refused, with the nearest" "$nearest"
done <<-END
	outer>iner		\<inner\>
	file:caller.c		callers\.c
	binary:libsqeeze	libsqueeze
	process:target		targets-target
	syscall:reed		\<read\>
	kernel:vfs_raed		vfs_read
END

cozctl attach "$target" -p progress --what-if outer -o killed.jsonl 2>log &
agent=$!
wait_until 30 has_experiments killed.jsonl 25
stop_agent KILL 2>/dev/null
make_report killed
check_between "a killed run keeps the total time" "$(result killed "$OUTER" .total_share)" 0.55 0.65

# checksum() has 30% beneath store() and 15% beneath load(); read has 20%, and getrandom 10%.
start_case mixed
read_line=$(line_of mixed)
run cozctl attach "$target" -p progress -d 16 -o mixed.jsonl \
	--what-if 'store>checksum' --what-if syscall:read --what-if "$read_line" --what-if binary:libc
check_complete "several targets are tried in one run" mixed.jsonl
make_report mixed
check_between "a callee gains only beneath the named caller" \
	"$(result mixed 'store>targets-target:checksum' .gain)" 0.125 0.175
check_between "a system call gains without the other" \
	"$(result mixed syscall:read .gain)" 0.075 0.125
check_between "libc gains by both, and not by the main() that it calls" \
	"$(result mixed binary:libc .gain)" 0.125 0.175
check_between "its line's time is in the kernel" \
	"$(result mixed "$read_line" .kernel_share)" 0.17 0.23
check_between "and hardly any is in user space" "$(result mixed "$read_line" .user_share)" 0 0.01
check_matches "its kernel functions are named" \
	"$(result mixed "$read_line" '.kernel_functions[].name')" 'read_zero|clear_user|rep_stos'
# The top half of the address space, in hexadecimal or in decimal.
check_equal "no kernel address reaches a file" \
	"$(grep -Eiow '(0x)?ffff[89a-f][0-9a-f]{11}|18446[67][0-9]{14}' mixed.{jsonl,json,txt})" ""

start_case too-deep
deep_line=$(line_of too-deep)
run cozctl attach "$target" -p progress -d 4 --what-if "$deep_line" -o deep.jsonl
check_complete "a line 1,100 frames up is tried" deep.jsonl
make_report deep
check_matches "the report notes the limit of a stack" "$(<deep.txt)" '1,?024 frames'
check_equal "and does not say that the line has no effect" \
	"$(jq '[.results[] | select(.verdict == "no effect")] | length' deep.json)" 0

finish
