#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The client, and --system-trace, against Perfetto's own service.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"
# shellcheck source=selftests/guest/traced.sh
. "$SRCDIR/selftests/guest/traced.sh"
trap 'stop_target; stop_traced' EXIT

check_equal "with no service, status has no data sources" \
	"$(cozctl status --json 2>&1 | jq .data_sources)" null
start_traced
check_equal "with one, it lists them" \
	"$(cozctl status --json | jq -r '.data_sources[] | select(.name == "linux.ftrace").producer')" \
	perfetto.traced_probes
run "$PROGRAMS/library-tracing-states" "$traced"
check_equal "the library goes through every state" "$status:$stdout$stderr" 0:

start_workload barrier-slower
ATTACH=(cozctl attach "$target" -p work_done --fixed-speedup 90 --system-trace)
start_traced alone
run "${ATTACH[@]}" -d 2 -o alone.jsonl
check_complete "without traced_probes, the profile is complete" alone.jsonl
check_contains "and the warning says what to start" "$stderr" "Start traced_probes"

start_traced
run "${ATTACH[@]}" -d 5 -o both.jsonl
check_complete "a run with a system trace" both.jsonl
run cozctl query 'SELECT 1' profile.pftrace
check_equal "all of the file is understood" "$status:$stderr" 0:
check_equal "it has no process's arguments" "$(grep -ac barrier-slower profile.pftrace)" 0
span="FROM slice r WHERE name = 'run'"
check_between "the scheduler's events begin just before the run, in seconds" \
	"$(value_of "SELECT (ts - (SELECT min(ts) FROM sched)) / 1e9 $span" profile.pftrace)" 0 0.3
check_between "and end just after it" \
	"$(value_of "SELECT ((SELECT max(ts) FROM sched) - ts - dur) / 1e9 $span" profile.pftrace)" \
	-0.1 0.3
# A CPU's last stint has no end, and may span many wakes.
check_between "the two are aligned: a thread that wakes another is on a CPU, in percent" \
	"$(value_of "SELECT 100.0 * avg(EXISTS (SELECT 1 FROM sched c WHERE c.utid = t.utid
		AND s.ts >= c.ts AND (c.dur < 0 OR s.ts <= c.ts + c.dur))) FROM slice s
		JOIN thread_track t ON t.id = track_id WHERE s.name = 'wake'" profile.pftrace)" 98 100

run "${ATTACH[@]}" -d 1 -o asked.jsonl --record-command
check_equal "they are there on request" \
	"$(value_of "SELECT cmdline FROM process WHERE pid = $target" profile.pftrace)" \
	"$WORKLOAD barrier-slower"

"${ATTACH[@]}" -d 5 -o dies.jsonl 2>errors &
agent=$!
wait_until 30 has_experiments dies.jsonl
kill -KILL "$traced"
status=0
wait "$agent" || status=$?
check_complete "if the service dies, the profile is complete" dies.jsonl
check_contains "and the warning says so" "$(<errors)" "lost the connection"
check_equal "and the trace has every experiment" \
	"$(value_of "SELECT count(*) FROM slice WHERE category = 'experiment'" profile.pftrace)" \
	"$(value_of 'SELECT count(*) FROM experiments' dies.jsonl)"

finish
