#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cozctl points, and attach with no progress point.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# field NAME FIELD: of that point in the last listing.
field() {
	jq -r --arg name "$1" ".points[] | select(.name == \$name) | .$2" <<<"$stdout"
}

# shellcheck disable=SC2016
ODD_NAME='digest$HOME'

start_ticker clerk
run cozctl points --json "$target"
check_status "points succeeds" 0
check_contains "the unit of work is near the top" \
	"$(jq -r '.points[:3][].name' <<<"$stdout")" serve
check_between "it has its true rate" "$(field serve rate)" 97 101
check_between "it covers most of the time" "$(field serve time_share)" 0.94 1
check_between "a system call is listed" "$(field syscall:write rate)" 97 101
check_equal "system calls come last" "$(jq -r '.points[-1].kind' <<<"$stdout")" syscall
check_equal "a function that is too hot is left out" "$(field mix name)" ""
check_equal "so is one that is never entered" "$(field main name)" ""

run bash -c "$(field "$ODD_NAME" command | sed 's/-d 60/-d 3/')"
check_complete "a pasted command works" profile.jsonl
check_equal "it counts the point, by its odd name" \
	"$(distinct profile.jsonl throughput .name)" "$ODD_NAME"

run cozctl attach -o none.jsonl "$target"
check_refused "attach with no point fails, and suggests some" "no progress point" \
	"function +serve" "cozctl attach -p serve -d 60 $target"
check_equal "it prints no result" "$stdout" ""
check "it leaves no profile" test ! -e none.jsonl

start_ticker ticker
run cozctl points --json -d 1.5 "$target"
check_between "a function that is too small to be sampled is found" "$(field tick rate)" 370 410

# An interpreter is known by its name.
cp "$PROGRAMS/ticker" python3
PROGRAMS=. start_ticker python3
run cozctl points --json -d 1 "$target"
check_equal "an interpreter's functions are no points, but its system calls are" \
	"$(jq -r '.points[].name' <<<"$stdout")" syscall:write

start_ticker ticker-stripped
run cozctl points -d 1 "$target"
check_matches "a stripped program has its system calls" "$stdout" "syscall:write"
check_equal "its hidden code is not credited to an export" \
	"$(awk '$3 == "function" && $2 + 0 > 30' <<<"$stdout")" ""

start_ticker ticker-shared
run cozctl points -d 1 "$target"
check_matches "a library's function is named with it" "$stdout" "-p libticker:task "
cozctl points -d 600 "$target" 2>stopped &
wait_until 20 sh -c 'cozctl status | grep -q SESSION'
cozctl stop "$(cozctl status --json | jq '.sessions[0].id')"
check "cozctl stop ends it" wait_until 20 grep -q 'was stopped' stopped
stop_target

sleep 60 &
target=$!
wait_until 20 grep -q '(sleep) S' "/proc/$target/stat"
run cozctl points -d 0.5 "$target"
check_refused "an idle program is explained" "is idle" "under load"
finish
