#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a session shows while it runs, and each way in which it can end.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# start_agent FILE OPTION...: sets $agent, once it has written an experiment.
start_agent() {
	# A script's background job would ignore SIGINT.
	env --default-signal=INT cozctl attach "$target" -p tick -o "$@" 2>agent.err &
	agent=$!
	wait_until 20 has_experiments "$1"
}

# Sets $status and $stderr as `run` does.
wait_for_agent() {
	status=0
	wait "$agent" 2>/dev/null || status=$?
	stderr=$(<agent.err)
}

# As a server does that sets its title.
(exec -a 'ticker --password=hunter2' "$PROGRAMS/ticker" >ticks) &
target=$!
wait_until 20 test -s ticks

start_agent interrupted.jsonl
run cozctl status
check_status "status succeeds" 0
check_matches "it lists the session by its agent" "$stdout" "(^|[^0-9])$agent([^0-9]|\$)"
kill -INT "$agent"
wait_for_agent
check_complete "Ctrl-C ends the run cleanly" interrupted.jsonl
check_equal "the profile names the program, not its title" \
	"$(distinct interrupted.jsonl startup '.command[]')" "$PROGRAMS/ticker"
run cozctl status
check_matches "status then has no session" "$stdout" '[Nn]o session'

start_agent hung-up.jsonl
kill -HUP "$agent"
wait_for_agent
check_complete "SIGHUP ends the run cleanly" hung-up.jsonl

nohup cozctl attach "$target" -p tick -d 1.5 -o nohup.jsonl 2>agent.err &
agent=$!
wait_until 20 has_experiments nohup.jsonl
kill -HUP "$agent"
wait_for_agent
check_between "but not under nohup" "$(distinct nohup.jsonl runtime '.duration_ns / 1e9')" 1.5 1.6

start_agent deleted.jsonl
rm deleted.jsonl
kill -INT "$agent"
wait_for_agent
check_refused "a profile that was deleted is an error" 'deleted.jsonl was deleted' 'saved in'
check "that doesn't claim to have written it" test "${stderr/wrote/}" = "$stderr"
check "and the whole run is saved" grep -q '"terminal_status":"complete"' deleted.jsonl.saved-*

# shellcheck disable=SC2317
has_ended() {
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# As under `ssh -t`, cozctl leads the terminal's session.
script -qc "exec cozctl run -p tick -o dropped.jsonl -- $PROGRAMS/ticker >/dev/null" /dev/null \
	</dev/null >/dev/null &
wait_until 20 has_experiments dropped.jsonl
{ kill -KILL $!; wait $!; } 2>/dev/null
check "a terminal that goes ends the command, as it would without us" \
	wait_until 10 has_ended "$(jq -n 'input.targets[0]' dropped.jsonl)"
check "and leaves the profile whole" grep -q '"terminal_status":"complete"' dropped.jsonl

run script -qec "stty cols 100; cozctl attach $target -p tick -d 2 -o terminal.jsonl" /dev/null \
	</dev/null
check_complete "attach works on a terminal" terminal.jsonl
check_matches "the status line has time, experiments and visits per second" "$stdout" \
	$'\r[^\r\n]*[0-9][^\r\n]*[0-9]+ experiments?[^\r\n]*[0-9] visits(/s| per second)'
check_matches "it is redrawn in place" "$stdout" $'experiment[^\n]*\r[^\n]*experiment'

start_agent orphaned.jsonl
stop_target
wait_for_agent
check_complete "the target's exit ends the run cleanly" orphaned.jsonl

# Speeding up the busy thread by 90% leaves the ticking one a tenth of its time.
start_ticker ticker -t
free=$(tocks_in 1)
start_agent killed.jsonl --fixed-line "$CHORE" --speedups 0,90
wait_until 20 has_experiments killed.jsonl 6
kill -KILL "$agent"
wait_for_agent
check_between "after kill -9 the target runs free" "$(tocks_in 1)" $((free - 3)) $((free + 3))
check "the module unloads at once" rmmod coz
check "and loads again" insmod "$COZ_MODULE"
check_equal "the file ends with a whole experiment" "$(tail -n 1 killed.jsonl | jq -r .event)" \
	throughput
run cozctl report killed.jsonl
check_contains "it can be reported" "$stdout" "$CHORE"
run cozctl attach "$target" -p tick -d 1 --speedups 0,20 -o killed.jsonl
check_complete "and appended to" killed.jsonl

finish
