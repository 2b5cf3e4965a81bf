# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of Debian's packaged programs share, on top of common.sh.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

PROFILE_SECONDS=12
WHOLE_SECONDS=14
HOTTEST_SECONDS=12
SERVERS=/run/servers
CGROUP=/sys/fs/cgroup/servers

if ! [ -e "$BUILD/servers/database.tar" ]; then
	fail "Debian's servers are unpacked" "On the host, run: make servers"
	finish
fi

# A server that drops its privileges may be unable to reach the cache by its own path.
mountpoint -q "$SERVERS" || mount --mkdir --bind "$BUILD/servers" "$SERVERS"
PATH=$SERVERS/usr/bin:$SERVERS/usr/sbin:$SERVERS/usr/lib/postgresql/15/bin:$PATH
export LD_LIBRARY_PATH=$SERVERS/usr/lib/x86_64-linux-gnu:$SERVERS/lib/x86_64-linux-gnu

# Each test defines work_done, which prints a count that its load raises. Asking may raise it too,
# so only a clear rise will do.
is_working() {
	local before

	before=$(work_done)
	sleep 1
	[ $(($(work_done) - before)) -gt 10 ]
}

# threads_profiled: as the module counts them.
threads_profiled() {
	cozctl status | awk '$1 == "SESSION" { for (i = 1; i <= NF; i++) column[$i] = i; next }
		column["THREADS"] { print $column["THREADS"] }'
}

# profile_under_load THREADS ARGUMENT...: attaches, and expects at least that many threads.
profile_under_load() {
	local agent

	check "it works before the attach" wait_until 30 is_working
	cozctl attach -d "$PROFILE_SECONDS" "${@:2}" 2>log &
	agent=$!
	wait_until 60 has_experiments profile.jsonl
	check_between "all its threads are profiled" "$(threads_profiled)" "$1" 1000
	check "it works during the attach" is_working
	status=0
	wait "$agent" || status=$?
	stderr=$(<log)
	check_complete "the attach succeeds" profile.jsonl
	check "it works afterwards" is_working

	note "$stderr" "$(cozctl report profile.jsonl | grep -vE '^ *([6-9]|[12][0-9]) ')"
	cozctl report --json profile.jsonl >report.json
	check_stacks
}

check_stacks() {
	local stacks unreached

	read -r stacks unreached < <(jq -r 'select(.stacks) | "\(.stacks) \(.stacks_unreached)"' \
		profile.jsonl)
	note "$unreached of $stacks stacks reached no frame in scope"
	check_between "stacks were walked" "$stacks" 500 1e9
	check_between "at least 99% of them reach a frame in scope" "$unreached" 0 $((stacks / 100))
}

# check_ranked POINT OBJECT: the point ranks functions of that object.
check_ranked() {
	check_matches "$1 ranks functions of $2" \
		"$(jq -r --arg point "$1" 'first(.results[] | select(.point == $point)).file' report.json)" \
		"^$2:."
}

# check_gain NAME PERCENT: the first in report.json gains that, within a quarter. These programs
# can't be changed, so PERCENT is what counted guests give, and not a measured truth.
check_gain() {
	check_between "$1" "$(jq "100 * .results[0].gain / $2" report.json)" 0.75 1.25
}

# check_hottest_gain NAME PERCENT PROFILE ARGUMENT...: the same where a short run may pass over a
# function, or leave its gain uncertain. The hottest function in PROFILE gets an attach of its own.
check_hottest_gain() {
	rm -f hottest.jsonl
	cozctl attach -d "$HOTTEST_SECONDS" -o hottest.jsonl --speedups 0,90 "${@:4}" 2>log \
		--fixed-function "$(jq -rs 'max_by(.count).location.file' "$3")"
	note "$(cozctl report hottest.jsonl)"
	cozctl report --json hottest.jsonl >report.json
	check_gain "$1" "$2"
}

programs_ranked() {
	jq '[.results[].file | split(":") | first] | unique | length' report.json
}

# profile_as_a_whole POINT=SPEC PID...: moves those and their children to a cgroup, and attaches.
profile_as_a_whole() {
	local pid

	mkdir -p "$CGROUP"
	# A child that has just exited can't be moved.
	for pid in "${@:2}"; do
		echo "$pid" >"$CGROUP/cgroup.procs"
		pgrep -P "$pid" | xargs -n 1 echo 2>/dev/null >"$CGROUP/cgroup.procs"
	done
	run cozctl attach --cgroup "$CGROUP" -d "$WHOLE_SECONDS" -p "$1" -o whole.jsonl
	cozctl report --json whole.jsonl >report.json
	check_complete "the attach to its cgroup succeeds" whole.jsonl
	note "$stderr" "$(cozctl report whole.jsonl)"
}

# check_programs PROGRAM...: all were sampled, and more than one has a place in the one ranking.
check_programs() {
	local program

	for program; do
		check_matches "$program is sampled" "$(distinct whole.jsonl sample .location.file)" \
			"(^| )$program:"
	done
	check_between "several programs are ranked together" "$(programs_ranked)" 2 $#
}
