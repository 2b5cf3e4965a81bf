#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Targets without lines, with other languages' names, and with awkward habits.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

ALLOCATE=habits.c:$(line_number habits.c 'line: allocate')

# attach FILE OPTION...
attach() {
	run cozctl attach "$target" -d 1 -o "$1" "${@:2}"
	check_complete "${1%.jsonl}: is profiled" "$1"
}

# attach_in_background FILE OPTION...: returns once it is experimenting.
attach_in_background() {
	cozctl attach "$target" --speedups 0,20 -o "$1" "${@:2}" 2>log &
	agent=$!
	wait_until 20 has_experiments "$1"
}

# detach FILE
detach() {
	stop_agent INT
	check_complete "${1%.jsonl}: is profiled" "$1"
}

# hottest FILE: the location with the most samples.
hottest() {
	jq -rs "map(select(.event == \"sample\")) | max_by(.count).location | $SHORT_LOCATION" "$1"
}

# is_sped_up FILE REGEX: the kernel found a selected location whose file matches, amid progress.
# shellcheck disable=SC2317
is_sped_up() {
	jq -es --arg file "$2" '. as $all | any(to_entries[];
		.value.event == "experiment" and (.value.selected.file | test($file)) and
		.value.selected_samples > 0 and $all[.key + 1].delta > 0)' "$1" >/dev/null
}

# has_more_experiments FILE: two more, within a while.
has_more_experiments() {
	wait_until 20 has_experiments "$1" $(($(grep -c '"event":"experiment"' "$1") + 2))
}

start_ticker ticker-stripped
attach stripped.jsonl -p tick
check_equal "it is said once that there are no lines" "$(grep -c 'by function' <<<"$stderr")" 1
hidden=$(hottest stripped.jsonl)
hidden=${hidden%:0}
check_matches "a static function is named by its offset" "$hidden" '^ticker-stripped:0x[0-9a-f]+$'
run cozctl report stripped.jsonl
check_contains "the report names it so" "$stdout" "$hidden"
attach offset.jsonl -p tick --fixed-function "$hidden"
check_equal "--fixed-function takes that name" "$(selected offset.jsonl)" "$hidden:0"
check "and the kernel finds the function" is_sped_up offset.jsonl "$hidden"

start_ticker shop
attach c++.jsonl -p shop::Till::ring --granularity function
check_equal "--granularity function passes over lines, and names are demangled" \
	"$(hottest c++.jsonl)" 'shop:shop::Till::count<long>(long):0'
attach template.jsonl -p shop::Till::ring --fixed-function shop::Till::count
check "--fixed-function needs no arguments" is_sped_up template.jsonl 'count<long>'

start_ticker ticker-static
attach static.jsonl -p tick --fixed-line "$TASK"
check "a static program's line is found" is_sped_up static.jsonl 'ticker\.c'

start_ticker habits sigprof
attach_in_background sigprof.jsonl -p tick
signals=$(tail -n 1 ticks)
has_more_experiments sigprof.jsonl
check "a program keeps getting its own SIGPROF" test "$(tail -n 1 ticks)" -gt "$signals"
detach sigprof.jsonl

LD_PRELOAD=libjemalloc.so.2 start_ticker habits malloc
check "jemalloc is in use" grep -q libjemalloc "/proc/$target/maps"
attach jemalloc.jsonl -p tick --fixed-line "$ALLOCATE"
check_equal "its time is charged to the caller" "$(hottest jemalloc.jsonl)" "$ALLOCATE"

start_ticker habits load "$PROGRAMS/libplugin.so"
attach_in_background dlopen.jsonl -p tick -b MAIN -b '%/libplugin.so'
kill -USR1 "$target"
check "a library that is loaded later is sped up" wait_until 20 is_sped_up dlopen.jsonl 'plugin\.c'
kill -USR1 "$target"
check "experiments go on after dlclose" has_more_experiments dlopen.jsonl
check_equal "which has unmapped it" "$(grep -c libplugin "/proc/$target/maps")" 0
detach dlopen.jsonl

start_ticker habits exec "$PROGRAMS/ticker"
attach_in_background exec.jsonl -p tick
kill -USR1 "$target"
check "lines and points follow an exec" wait_until 20 is_sped_up exec.jsonl ticker
detach exec.jsonl

mkdir bin
mount -t tmpfs bin bin
cp "$PROGRAMS/ticker" bin/server
PROGRAMS=bin start_ticker server
rm bin/server
attach deleted.jsonl -p tick --fixed-line "$TASK"
check "a deleted program's line is found" is_sped_up deleted.jsonl 'ticker\.c'
cp "$PROGRAMS/habits" bin/server
attach replaced.jsonl -p tick
check_matches "the running program is read, not its replacement" "$(hottest replaced.jsonl)" ^ticker
stop_target
umount bin

finish
