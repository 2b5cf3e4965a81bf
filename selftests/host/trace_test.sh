#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Exporting and querying traces. Perfetto's own processor gives the same rows for the sample.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

FIXTURES=$SRCDIR/selftests/fixtures/trace

# rows SQL FILE...: on one line, without the header.
rows() {
	cozctl query --csv "$@" | tail -n +2 | tr -d '\r' | paste -sd ' '
}

"$FIXTURES/encode" <"$FIXTURES/sample.txt" >sample.pftrace
check_equal "slices nest, in order of time, on one clock" \
	"$(rows 'SELECT name, ts, dur, depth, parent_id, category FROM slice' sample.pftrace)" \
	"outer,1100,800,0,,work inner,1200,100,1,0, mark,1950,0,0,,"
check_equal "a slice leads to its thread and process" \
	"$(rows "SELECT tid, t.name, pid, p.name, cmdline FROM slice s
		JOIN thread_track k ON k.id = track_id JOIN thread t USING (utid)
		JOIN process p USING (upid) WHERE s.name = 'mark'" sample.pftrace)" \
	"11,worker,10,/bin/shop,/bin/shop --open"
check_equal "counters" "$(rows 'SELECT name, ts, value FROM counter
	JOIN counter_track t ON t.id = track_id ORDER BY ts' sample.pftrace)" \
	"depth,1400,2.5 depth,1500,4.0"
check_equal "flows" "$(rows 'SELECT slice_out, slice_in FROM flow' sample.pftrace)" 0,2
check_equal "switches of both encodings, from the start of tracing" \
	"$(rows 'SELECT ts, dur, cpu, tid, end_state, priority FROM sched JOIN thread USING (utid)
		ORDER BY ts' sample.pftrace)" \
	"1100,500,0,11,S,120 1200,300,1,12,R+,110 1500,-1,1,20,,120 1600,-1,0,0,,120"
manual_query=$(sed -n '/^Who had the CPUs/,/pftrace$/p' "$SRCDIR/docs/perfetto.md" | cut -zd '"' -f 2 |
	tr -d '\0')
check_equal "the manual's query counts a thread that keeps its CPU to the end" \
	"$(rows "SELECT tid, round(ms * 1e6) FROM ($manual_query)" sample.pftrace)" \
	"11,500.0 12,300.0 20,100.0"
check_equal "threads" "$(rows 'SELECT tid FROM thread ORDER BY 1' sample.pftrace)" "0 1 10 11 12 20"
run cozctl query 'SELECT key, int_value, string_value FROM args' sample.pftrace
check_matches "arguments stay text" "$stdout" 'debug.count +-3.*DROP TABLE slice; --\\x1b'
check_equal "a trace that is understood gets no note" "$stderr" ""
check_equal "a trace can come down a pipe" \
	"$(rows 'SELECT count(*) FROM slice' - < <(cat sample.pftrace))" 3

profile /src/slow.c >run.jsonl
run cozctl export --format perfetto -o run.pftrace run.jsonl
check_status "a profile becomes a timeline" 0
check_equal "with a slice for each experiment" \
	"$(rows "SELECT name, count(*), sum(dur) FROM slice GROUP BY 1" run.pftrace)" \
	"hot.c:3 at 0%,4,4000 hot.c:3 at 50%,4,4000 run,1,12000 slow.c:7 at 50%,4,2800"
check_equal "and counters" "$(rows 'SELECT name, count(*) FROM counter
	JOIN counter_track t ON t.id = track_id GROUP BY 1' run.pftrace)" \
	"rate of served,12 total delay,13 total paused,13"
check_equal "a profile and a trace can be joined" \
	"$(rows "SELECT count(*) FROM args JOIN experiments ON line = int_value
		WHERE key = 'debug.line' AND line = 7" run.jsonl run.pftrace 2>/dev/null)" 16
cat run.jsonl run.jsonl | cozctl export --format perfetto - >two.pftrace 2>/dev/null
check_equal "runs follow one another" \
	"$(rows "SELECT ts, dur, depth FROM slice WHERE name = 'run'" two.pftrace)" \
	"0,12000,0 12000,12000,0"
{ echo; cat run.jsonl; } >spaced.jsonl
check_equal "a profile that begins with a blank line is no trace" \
	"$(rows 'SELECT count(*) FROM experiments' spaced.jsonl 2>/dev/null)" 12

{
	cat sample.pftrace
	printf '\n\3\252\2\0\n\3\252\2\0'
	"$FIXTURES/encode" <<-END
	packet { timestamp: 1 track_event { type: 3 name: "no sequence" } }
	packet { timestamp: 1 clock_id: 64 sequence_id: 2 track_event { type: 3 } }
	packet { timestamp: 1 sequence_id: 2 track_event { type: 1 name: "open" track_uuid: 9 } }
	packet { ftrace_events { lost_events: true events { timestamp: 1 } } }
	END
} >odd.pftrace
run cozctl query 'SELECT count(*) FROM slice' odd.pftrace
check_matches "packets that are not understood are named" "$stderr" '2 with field 37\.'
check_matches "and events" "$stderr" 'track events that were not understood.*: 2\..*kernel events'
check_matches "and losses, and slices with no end" "$stderr" 'lost events: 1\..*never end'
check_matches "the rest is used" "$stdout" '4$'

head -c -20 sample.pftrace >cut.pftrace
run cozctl query --csv 'SELECT count(*) FROM sched' cut.pftrace
check_matches "a cut-off trace says so, and is used up to there" "$status $stderr $stdout" \
	'^0 .*cut off in the packet at byte.*2'
head -c 6 sample.pftrace >stub.pftrace
run cozctl query 'SELECT 1' stub.pftrace
check_matches "one with no whole packet is an error" "$status $stderr" '^1 .*cut off in its first'
{ cat sample.pftrace; echo garbage; } >garbage.pftrace
run cozctl query 'SELECT 1' garbage.pftrace
check_matches "garbage is an error, with its place" "$status $stderr" \
	"^1 .*damaged trace.*byte $(wc -c <sample.pftrace)"
printf '\n\377\377\377\377\1' >huge.pftrace
run cozctl query 'SELECT 1' huge.pftrace
check_contains "a packet past the limit is refused" "$stderr" "limit of 16 MiB"
# A packet of 2^23 + 5 bytes, whose event has 2^22 empty annotations.
{ printf '\n\205\200\200\4\132\200\200\200\4'; yes '"' | tr '\n' '\0' | head -c 8M; } >dense.pftrace
run prlimit --data=$((200 << 20)) cozctl query 'SELECT 1' dense.pftrace
check_contains "and one that would fill the memory" "$stderr" "too many values"
run prlimit --data=$((50 << 20)) cozctl query 'SELECT 1' dense.pftrace
check_contains "a lack of memory is no damage" "$stderr" "Cannot allocate memory"
run cozctl query 'SELECT 1' sample.pftrace run.pftrace
check_matches "two traces are refused" "$status $stderr" '^2 .*second trace'
run cozctl report sample.pftrace
check_matches "a report tells a trace from a profile" "$status $stderr" '^1 .*Perfetto trace'

finish
