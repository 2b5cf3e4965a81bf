# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of Debian's packaged programs share, on top of common.sh.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

PROFILE_SECONDS=12
PROFILE_EXPERIMENTS=16
WHOLE_SECONDS=14
WHOLE_RUNS=5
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

# profile_under_load THREADS ARGUMENT...: attaches, and expects at least that many threads. A slow
# host makes experiments long, so the attach lasts until there are enough.
profile_under_load() {
	local agent clock

	check "it works before the attach" wait_until 30 is_working
	cozctl attach "${@:2}" 2>log &
	agent=$!
	sleep "$PROFILE_SECONDS" &
	clock=$!
	wait_until 60 has_experiments profile.jsonl
	check_between "all its threads are profiled" "$(threads_profiled)" "$1" 1000
	check "it works during the attach" wait_until 20 is_working
	wait "$clock"
	wait_until 180 has_experiments profile.jsonl "$PROFILE_EXPERIMENTS"
	stop_agent
	check_complete "the attach succeeds" profile.jsonl
	check "it works afterwards" wait_until 20 is_working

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

# check_ranked POINT OBJECT: the point ranks functions of that object, and the first is a gain.
check_ranked() {
	local results

	results=$(jq --arg point "$1" '[.results[] | select(.point == $point)]' report.json)
	check_matches "$1 ranks functions of $2" "$(jq -r '.[0].file' <<<"$results")" "^$2:."
	# A flat profile, as PostgreSQL's is, shows no sure gain in so short a run.
	check_between "$1 may gain from one" "$(jq 'map(.slope_high) | max' <<<"$results")" 0.02 100
}

programs_ranked() {
	jq '[.results[].file | split(":") | first] | unique | length' report.json
}

# profile_as_a_whole POINT=SPEC PID...: moves those and their children to a cgroup, and attaches.
# One short run tries only a few functions, which by chance may all be one program's.
profile_as_a_whole() {
	local pid runs

	mkdir -p "$CGROUP"
	# A child that has just exited can't be moved.
	for pid in "${@:2}"; do
		echo "$pid" >"$CGROUP/cgroup.procs"
		pgrep -P "$pid" | xargs -n 1 echo 2>/dev/null >"$CGROUP/cgroup.procs"
	done
	for ((runs = 0; runs < WHOLE_RUNS; runs++)); do
		run cozctl attach --cgroup "$CGROUP" -d "$WHOLE_SECONDS" -p "$1" -o whole.jsonl
		cozctl report --json whole.jsonl >report.json
		[ "$status" -eq 0 ] || break
		[ "$(programs_ranked)" -lt 2 ] || break
	done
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
	check_between "one may gain" "$(jq '[.results[].slope_high] | max' report.json)" 0.02 100
}
