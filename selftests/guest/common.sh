# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the guest tests of cozctl share, on top of tap.sh.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

PROGRAMS=$BUILD/programs
WORKLOAD=$BUILD/bench/workload
target=
agent=

# line_number FILE TEXT: the line of that program's source that holds TEXT.
line_number() {
	grep -nF -m1 "$2" "$SRCDIR/selftests/programs/$1" | cut -d: -f1
}

TASK=ticker.c:$(line_number ticker.c 'line: task')
TICK=ticker.c:$(line_number ticker.c 'line: tick')
CHORE=ticker_chore.h:$(line_number ticker_chore.h 'line: chore')

# start_ticker PROGRAM [ARGUMENT...]: sets $target, once it is ticking, in place of the last.
start_ticker() {
	stop_target
	: >ticks
	"$PROGRAMS/$1" "${@:2}" >ticks &
	target=$!
	wait_until 20 test -s ticks
}

# start_workload NAME: the same for one of the benchmark's.
start_workload() {
	stop_target
	"$WORKLOAD" "$1" &
	target=$!
	wait_until 20 test "/proc/$target/exe" -ef "$WORKLOAD"
}

stop_target() {
	[ -z "$target" ] || { kill -KILL "$target"; wait "$target"; } 2>/dev/null
	target=
}
trap stop_target EXIT

# stop_agent [SIGNAL]: ends $agent. Sets $status, and $stderr from the file "log".
# shellcheck disable=SC2120
stop_agent() {
	status=0
	kill "-${1:-TERM}" "$agent"
	wait "$agent" || status=$?
	stderr=$(<log)
}

now_ms() {
	echo $((${EPOCHREALTIME/./} / 1000))
}

# tocks_in SECONDS: how many lines the ticker prints.
tocks_in() {
	local before

	before=$(wc -l <ticks)
	sleep "$1"
	echo $(($(wc -l <ticks) - before))
}

# has_experiments FILE [COUNT]
has_experiments() {
	[ -e "$1" ] && [ "$(grep -c '"event":"experiment"' "$1")" -ge "${2:-1}" ]
}

# distinct FILE EVENT JQ_FILTER: the filter's values over those records, sorted, on one line.
distinct() {
	jq -rs --arg event "$2" "[.[] | select(.event == \$event) | $3] | unique | join(\" \")" "$1"
}

# value_of SQL FILE...: the first value of the answer.
value_of() {
	cozctl query --json "$@" 2>/dev/null | jq -r 'first(.[0][])'
}

SHORT_LOCATION='"\(.file | split("/") | last):\(.line)"'

# selected FILE: the lines that were experimented on, without their folders.
selected() {
	distinct "$1" experiment ".selected | $SHORT_LOCATION"
}

# check_complete NAME FILE: the last `run` succeeded, and left experiments and a proper ending.
check_complete() {
	if [ "$status" -eq 0 ] && has_experiments "$2" &&
		grep -q '"terminal_status":"complete"' "$2"; then
		pass "$1"
	else
		fail "$1" "status $status" "stderr: $stderr" "$(tail -n 5 "$2" 2>&1)"
	fi
}

# check_refused NAME REGEX...: the last `run` failed by itself, with a message that matches each.
check_refused() {
	local name=$1 pattern

	shift
	for pattern; do
		if [ "$status" -eq 0 ] || [ "$status" -ge 124 ] || ! [[ $stderr =~ $pattern ]]; then
			fail "$name" "status $status" "stderr: $stderr" \
				"expected to match: $pattern"
			return
		fi
	done
	pass "$name"
}

# check_met TARGET: a benchmark, in the last `run`, says that it met that target.
check_met() {
	check_matches "$1" "$(grep -F -- "- $1: " <<<"$stdout")" '\(met\)$'
}
