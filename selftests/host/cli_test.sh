#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The command line: help, and everything that is refused before a session is opened.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

# refused STATUS PART ARGUMENT...: cozctl exits with STATUS, and says PART on stderr alone.
refused() {
	local expected=$1 part=$2 name

	shift 2
	name="cozctl ${*@Q}"
	run cozctl "$@"
	check_status "${name:0:70} exits with $expected" "$expected"
	check_contains "it says: $part" "$stderr" "$part"
	check_equal "it prints no result" "$stdout" ""
}

run cozctl --help
check_status "--help succeeds" 0
help=$stdout
for subcommand in doctor points attach run report diff query export status start stop wait; do
	check_contains "--help lists $subcommand" "$help" "cozctl $subcommand"
	run cozctl "$subcommand" --help
	check_status "$subcommand --help succeeds" 0
	check_contains "it shows the usage" "$stdout" "cozctl $subcommand"
done

run cozctl attach --help
while read -r option; do
	check "the manual describes $option" grep -qe "$option" "$SRCDIR/docs/usage.md"
done < <(grep -oe '--[a-z-]*' <<<"$stdout")

run cozctl --version
check_matches "--version gives both versions" "$stdout" '^cozctl [0-9.]+ \(module ABI [0-9]+\)$'
run sh -c 'cozctl --version >/dev/full'
check_status "a failed write is a failure" 1

refused 2 "no subcommand"
refused 2 "unknown subcommand 'atach'" atach
refused 2 '\x1b[2J' $'\e[2J'
refused 2 "cozctl attach --help" attach --bogus $$
refused 2 "takes no arguments" status extra
refused 2 "no PID" attach -p work
refused 2 "no COMMAND" run -p work --
refused 2 "no COMMAND" run -p work ---
refused 2 "point is empty" attach -p '' $$
refused 2 "given twice" attach -p work -p work $$
refused 2 "the limit is 32" attach --progress=f{1..33} $$
refused 2 "--output is empty" attach -p work -o '' $$
refused 2 "exclude each other" attach -p work --fixed-speedup 5 --speedups 0,5 $$
refused 2 "from 0 to 100" attach -p work --fixed-speedup 101 $$
refused 2 "--seed is '4294967296'" attach -p work --seed 4294967296 $$
for pid in 0 redis 12x 2147483648; do
	refused 2 "PID is '$pid'" attach -p work "$pid"
done
for seconds in 0 -1 nan inf 5m ''; do
	refused 2 "--duration is '$seconds'" attach -p work -d "$seconds" $$
done
for percent in 0 -1 nan 5% 1001 ''; do
	refused 2 "--max-slowdown is '$percent'" attach -p work --max-slowdown "$percent" $$
done
refused 2 "--max-slowdown needs many" run --end-to-end --max-slowdown 5 -- touch ran
refused 2 "--until-confident needs many" run --end-to-end --until-confident -- touch ran
for list in '' 0,101 0,,50 0,-5 0.5; do
	refused 2 "--speedups" attach -p work --speedups "$list" $$
done
for line in main a.c: :3 a.c:0 a.c:x; do
	refused 2 "must be FILE:LINE" attach -p work --fixed-line "$line" $$
done

refused 2 "has no end" attach --latency main.c:1 $$
refused 2 "given twice" attach -p work --latency work=begin,end $$
refused 2 "the limit is 8" attach --latency=begin,end{1..9} $$
refused 2 "No system call is named 'wirte'" attach -p syscall:wirte $$
refused 2 "must be function or line" attach -p work --granularity file $$
refused 2 "exclude each other" attach -p work --fixed-line a.c:1 --fixed-function work $$
refused 2 "contradicts --fixed-function" attach -p work --granularity line --fixed-function f $$
refused 2 "contradicts --fixed-line" attach -p work --granularity function --fixed-line a.c:1 $$
refused 2 "exclude" attach -p work --what-if kernel --fixed-function work $$
for option in --what-if=kernel --fixed-line=a.c:1 --fixed-function=work --fixed-speedup=0 \
	--speedups=50 --until-confident; do
	refused 2 "${option%=*} needs experiments" attach -p work --no-pause "$option" $$
done
refused 2 "the limit is 64" attach -p work --what-if=f{1..65} $$
refused 2 "--debug-dir" attach -p work $$ --debug-dir

refused 2 "take the place of PIDs" attach -p work --comm x $$
refused 2 "exclude each other" attach -p work --all --cgroup /
refused 2 "--exclude narrows" attach -p work --exclude x $$
refused 2 "cozctl attach" run -p work --all -- touch ran
refused 2 "--user is for a command" attach -p work --user nobody $$
refused 2 "--repeat is '0'" run --repeat 0 -- touch ran
refused 2 "--defer leaves out" run --end-to-end --defer -- touch ran
for subcommand in start stop wait; do
	refused 2 "one session's ID" "$subcommand"
	refused 2 "ID is '0'" "$subcommand" 0
done
refused 2 "--timeout is ''" wait --timeout '' 1

refused 2 "PID is 'redis'" doctor redis
refused 2 "no PID" points
refused 2 "PID is 'redis'" points redis
refused 2 "cozctl points --help" points --bogus $$
for seconds in 0 601 nan 5m ''; do
	refused 2 "--duration is '$seconds'" points -d "$seconds" $$
done
refused 1 "no such process: 2147483647" points --json 2147483647

# A program may have marks, so the lack of a point is no reason to refuse it yet.
refused 1 "no such process: 2147483647" attach 2147483647
refused 1 "no such process: 2147483647" attach --latency begin,end --granularity function \
	--fixed-function libz:deflate --debug-dir . --debug-dir .. 2147483647
refused 1 "no such process: 2147483647" attach -p work 2147483647
refused 127 "command not found" run -p work -- ./absent
refused 127 "can't run absent" run -p work --- absent --bogus ---
touch plain
refused 126 "Permission denied" run -p work -- ./plain

check "no refusal ran its command" test ! -e ran
check "no refusal left a profile" test ! -e profile.jsonl
finish
