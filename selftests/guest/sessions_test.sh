#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Sessions under control: --defer, start, stop, wait and status, and the same through the library.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# defer NAME SUBCOMMAND ARGUMENT...: sets $agent and $id, once the session is ready.
defer() {
	cozctl "$2" --defer -p tick -o "$1.jsonl" "${@:3}" >/dev/null 2>"$1.err" &
	agent=$!
	wait_until 20 grep -qs 'cozctl start' "$1.err"
	id=$(sed -n 's/.*cozctl start \([0-9]*\)$/\1/p' "$1.err")
}

start_ticker ticker
defer first attach "$target"
first=$id
defer second run -d 1.5 -- "$PROGRAMS/ticker"
command=$(pgrep -P "$agent")

check_equal "status lists both, deferred, with their members" \
	"$(cozctl status --json | jq -c '[.sessions[] | [.state, .members, .experiments]]')" \
	'[["deferred",1,0],["deferred",1,0]]'
check "a deferred command runs at once" test "/proc/$command/exe" -ef "$PROGRAMS/ticker"
run cozctl attach "$target" -p tick -o overlap.jsonl
check_refused "an overlap is refused, naming the other" "session $first"
run cozctl wait --timeout 1.5 "$first"
check_status "a wait can time out" 124
check_equal "nothing is written before the start" "$(cat first.jsonl second.jsonl)" ""

check "starting twice is harmless" \
	sh -c "cozctl start $first && cozctl start $id && cozctl start $first"
run cozctl wait -t 20 "$id"
check_complete "wait returns once the profile is complete" second.jsonl
check_contains "it says where that is" "$stdout" "$PWD/second.jsonl"
kill "$command"
wait_until 20 has_experiments first.jsonl
check_matches "the other records on" "$(cozctl status)" "$first recording"
check "stopping twice is harmless" sh -c "cozctl stop $first && cozctl stop $first"
run cozctl wait -t 20 "$first"
check_complete "a stopped session is complete" first.jsonl
check "all three work after the end" \
	sh -c "cozctl start $first && cozctl stop $first && cozctl wait $first"

cp first.jsonl unstarted.jsonl
defer unstarted attach "$target"
cozctl stop "$id"
run cozctl wait -t 20 "$id"
check_refused "wait gives the session's own failure" "before session $id was started"
check "a session that never started leaves the profile as it was" cmp first.jsonl unstarted.jsonl

defer killed attach "$target"
{ sleep 0.5; kill -KILL "$agent"; } &
run cozctl wait -t 20 "$id"
check_refused "wait says that the agent was killed" "pid $agent, was killed"
run cozctl stop 99999
check_refused "an unknown ID is refused" "no session 99999"

run "$PROGRAMS/library-life-cycle" "$target"
check_equal "the library keeps its promises, in silence" "$status:$stdout$stderr" 0:
run "$PROGRAMS/library-example" "$target" tick 3
echo "$stdout" >example.jsonl
check_complete "the example records a profile" example.jsonl

finish
