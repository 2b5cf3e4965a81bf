#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --trace, and what becomes of the profile when the trace can't be had.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

start_workload barrier-slower
ATTACH=(cozctl attach "$target" -p work_done --fixed-speedup 60)

run "${ATTACH[@]}" -d 6 -o run.jsonl --trace run.pftrace
check_complete "a run with a trace" run.jsonl
check_equal "each experiment has its slice, with its line, speedup and length" \
	"$(value_of "SELECT group_concat(l.int_value || ' ' || s.real_value || ' ' || dur) FROM slice
		JOIN args l USING (arg_set_id) JOIN args s USING (arg_set_id)
		WHERE l.key = 'debug.line' AND s.key = 'debug.speedup'" run.pftrace)" \
	"$(value_of "SELECT group_concat(line || ' ' || speedup || ' ' || real_duration_ns)
		FROM experiments" run.jsonl)"
check_between "the pauses add up to the profile's, in percent" \
	"$(value_of "SELECT 100.0 * sum(dur) / (SELECT sum(paused_ns) FROM experiments)
		FROM slice WHERE name = 'pause'" run.jsonl run.pftrace)" 98 102
check_equal "they are on the target's threads" \
	"$(value_of "SELECT group_concat(DISTINCT pid || p.name) FROM slice s
		JOIN thread_track t ON t.id = track_id JOIN thread USING (utid)
		JOIN process p USING (upid) WHERE s.name = 'pause'" run.pftrace)" "${target}workload"
check_between "flows lead from one thread to another" \
	"$(value_of "SELECT count(*) FROM flow JOIN slice a ON a.id = slice_out
		JOIN slice b ON b.id = slice_in WHERE a.track_id != b.track_id" run.pftrace)" 5 1e6
counter="FROM counter JOIN counter_track t ON t.id = track_id WHERE name"
check_equal "the total delay is the profile's" \
	"$(value_of "SELECT cast(value AS INTEGER) $counter = 'total delay' ORDER BY ts DESC" \
		run.pftrace)" \
	"$(value_of 'SELECT sum(real_duration_ns - duration_ns) FROM experiments' run.jsonl)"
check_between "the rate is about that of the profile's windows, in percent" \
	"$(value_of "SELECT 100 * avg(value) / (SELECT 1e9 * sum(visits) / sum(real_duration_ns)
		FROM experiments JOIN throughput ON experiment = id)
		$counter = 'rate of work_done'" run.jsonl run.pftrace)" 92 108
check_equal "nothing is lost" \
	"$(value_of "SELECT int_value FROM args WHERE key = 'debug.lost_events'" run.pftrace)" 0

cp run.pftrace before
run cozctl attach "$target" -p no_such_function --trace run.pftrace
check "a run that is refused leaves the earlier trace" cmp before run.pftrace
run cozctl attach "$target" -p no_such_function --trace new.pftrace
check "and makes no new one" test ! -e new.pftrace
run "${ATTACH[@]}" --trace run.jsonl
check_refused "a file that is no trace is left alone" "not a trace of ours"
run "${ATTACH[@]}" -o same --trace same
check_refused "and so is the profile itself" "being written already"

run "${ATTACH[@]}" -d 2 -o absent.jsonl --trace run.pftrace --system-trace
check_complete "with no service, the profile is complete" absent.jsonl
check_contains "and the warning says what to start" "$stderr" "Start traced"
check_equal "and its trace replaces the earlier one" \
	"$(value_of "SELECT count(*) FROM slice WHERE name = 'run'" run.pftrace)" 1

mkdir small
mount -t tmpfs -o size=4k none small
run "${ATTACH[@]}" -d 4 -o full.jsonl --trace small/run.pftrace
umount small
check_complete "with the trace's disk full, the profile is complete" full.jsonl
check_contains "and the warning names the cause" "$stderr" "No space left"

"${ATTACH[@]}" -o killed.jsonl --trace killed.pftrace 2>/dev/null &
wait_until 30 has_experiments killed.jsonl 3
{ kill -KILL $!; wait $!; } 2>/dev/null
run cozctl query "SELECT count(*) > 1 FROM slice WHERE category = 'experiment'" killed.pftrace
check_matches "a killed agent leaves a trace that says so" "$stderr $stdout" 'cut off.* 1$'

"${ATTACH[@]}" -o kept.jsonl --trace gone.pftrace 2>log &
agent=$!
wait_until 30 has_experiments kept.jsonl
rm gone.pftrace
stop_agent
check_refused "a trace that was deleted is an error" 'trace in gone.pftrace was deleted' \
	'wrote .* to kept.jsonl'
check_equal "and is saved" \
	"$(value_of "SELECT dur > 0 FROM slice WHERE name = 'run'" gone.pftrace.saved-*)" 1

stop_target
run cozctl run -p tick -d 2 -o launched.jsonl --trace launched.pftrace --record-command -- \
	timeout 3 "$PROGRAMS/ticker" -t
check_contains "a command's trace names it" \
	"$(value_of "SELECT string_value FROM args WHERE key = 'debug.command'" launched.pftrace)" \
	"ticker -t"

finish
