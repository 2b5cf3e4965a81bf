#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A running JVM that keeps no frame pointers: its map, inlined methods, lines and callers.

# shellcheck source=selftests/guest/runtimes.sh
. "$SRCDIR/selftests/guest/runtimes.sh"

# The compiler gives the loop to either of its two lines.
line=$(grep -n 'line: price' "$JOBS/Job.java" | cut -d: -f1)

start_job "$RUNTIMES/java" -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints -cp "$PROGRAMS" Job
run cozctl attach "$target" -p syscall:write -d 4 -o java.jsonl
check_complete "it is profiled with no restart" java.jsonl
check_equal "a method that was inlined leads, or a line of it" \
	"$(result java.jsonl "" '.in_function // .target')" java:Job.price
check_gain java.jsonl java:Job.price 34 50
check_matches "it has lines" "$(selected java.jsonl)" "Job.java:($((line - 1))|$line)"
check_between "stacks in the standard library reach its caller" \
	"$(distinct java.jsonl runtime '100 * .stacks_unreached / .stacks | tostring')" 0 4
check_equal "the JVM has printed nothing" "$(<output)" working
check_equal "and no file of ours is left" \
	"$(find /tmp -maxdepth 1 -name "perf-$target.map" -o -name ".attach_pid$target")" ""

run cozctl attach "$target" -p syscall:write -d 2 --what-if garbage-collector --what-if compiler \
	-o parts.jsonl
check_equal "its collector and its compiler are targets" \
	"$(grep -o 'java:\(garbage-collector\|compiler\)' parts.jsonl | sort -u | xargs)" \
	"java:compiler java:garbage-collector"

echo precious >victim
ln -s "$PWD/victim" "/tmp/perf-$target.map"
run cozctl attach "$target" -p syscall:write -d 1 -o link.jsonl
check_refused "a link in the map's place is refused" "it is not a regular file"
check_equal "and the JVM is not made to write through it" "$(<victim)" precious
rm "/tmp/perf-$target.map"

start_job "$RUNTIMES/java" -XX:+UseG1GC -XX:-TieredCompilation -XX:CompileThreshold=500 \
	-cp "$PROGRAMS" Job long
run cozctl attach "$target" -p syscall:write -d 4 -o loop.jsonl
check_equal "with no flags, an inlined loop is known by its poll" "$(result loop.jsonl "" .target)" \
	java:Job.count
check_gain loop.jsonl java:Job.count 34 50

start_job "$RUNTIMES/java" -Xrs -cp "$PROGRAMS" Job
run cozctl attach "$target" -p syscall:write -d 3 --what-if price -o hidden.jsonl
check_equal "a method that is inlined out of sight is not said to gain nothing" \
	"$(result hidden.jsonl java:Job.price .verdict)" "too little data"
check_equal "however long it is tried" "$(distinct hidden.jsonl experiment '.partly_seen | tostring')" true
check_contains "and the report gives the flag" "$(cozctl report hidden.jsonl 2>&1)" -XX:+DebugNonSafepoints
check "a JVM that takes no signals lives on" kill -0 "$target"

finish
