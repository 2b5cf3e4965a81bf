#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# attach --cgroup, --all, --comm and --exclude: who is in, and programs that start later.

# shellcheck source=selftests/guest/domain.sh
. "$SRCDIR/selftests/guest/domain.sh"

LONG=a-ticker-with-a-long-name
cp "$PROGRAMS/ticker" "$LONG"

run cozctl attach --cgroup /no/such -p tick
check_refused "a missing cgroup is refused" 'no such cgroup: /no/such' /proc/PID/cgroup
mkdir v1 && mount -t cgroup -o none,name=coz-test none v1
run cozctl attach --cgroup v1 -p tick
check_refused "cgroup v1 is refused" 'v1 is not in cgroup v2'
umount v1
run cozctl attach --comm "*$LONG" -p tick
check_refused "a pattern that no name can match is refused" 'too long' '15 bytes'
run cozctl attach --comm=name{0..64} -p tick
check_refused "too many patterns are refused" 'given 65 times: the limit is 64'

start_agent --cgroup "$GROUP_NAME" -p "$PWD/$LONG:tock"
check_contains "an empty cgroup is waited for" "$(<log)" "no process is in yet"
check_equal "it has no bound by default" "$(grep -c max-slowdown log)" 0
kill -STOP "$agent"
spawn "./$LONG" -n 50 >/dev/null
wait_until 20 test ! -e "/proc/$spawned"
kill -CONT "$agent"
sleep 0.3
stop_agent
check_contains "a program named by path is counted from its start" "$stderr" "with 5 visits in all"

start_ticker ticker
start_agent --cgroup "$GROUP" -p tick
check "a name that is nowhere yet is waited for" wait_until 20 grep -q 'Waiting for a program' log
run cozctl attach --all -p tick -d 1 -o other.jsonl
check_refused "an overlap is refused, naming the session" \
	"by session $(cozctl status --json | jq '.sessions[0].id')"
echo "$target" >"$GROUP/cgroup.procs"
check "a process that moves in joins" wait_until 20 has_members 1
check "and is probed and experimented on" wait_until 20 has_experiments profile.jsonl 2
echo "$target" >/sys/fs/cgroup/cgroup.procs
check "one that moves out leaves" wait_until 20 has_members 0
stop_agent
check_complete "the session outlasts its members" profile.jsonl
check_equal "none was missed" "$(distinct profile.jsonl runtime .missed_members)" 0

# The same path is another file for the member than for us.
touch inside
spawn unshare -m sh -c "mount --bind $LONG inside && exec sleep 100"
wait_until 20 grep -qx sleep "/proc/$spawned/comm"
start_agent --cgroup "0::$GROUP_NAME" -p "$PWD/inside:tick"
check_contains "a path is found as a member sees it" \
	"$(distinct profile.jsonl startup '.objects[].path')" "$PWD/inside"
stop_agent
empty_group

cp "$(command -v sleep)" $'nap\e[2J'
spawn "./$LONG" -t >/dev/null
spawn chrt -f 1 $'./nap\e[2J' 100
wait_until 20 grep -q ^nap "/proc/$spawned/comm"
# At 100% the busy thread would stop the other, and use up the default bound for no result.
run cozctl attach --comm "$LONG" --comm 'nap*' -p tick --speedups 0,20 -d 3 -o named.jsonl
check_complete "--comm alone chooses from the whole machine" named.jsonl
check_contains "a long name matches, and the start says who is in" "$stderr" \
	"following 3 threads in 2 processes: ${LONG:0:15}, nap"
check_contains "and who is never paused" "$stderr" "real-time, are 1 thread in 1 process: nap"
check "names can't drive the terminal" test "${stderr//$'\e'/}" = "$stderr"
start_agent --comm '*tick*' --comm 'nap*' --exclude "$spawned" --exclude "$LONG" -p tick
stop_agent
check_contains "--exclude takes pids and names" "$stderr" "1 thread in 1 process: ticker"

start_agent --cgroup "$GROUP" -p tick
cozctl attach "$target" -p tick -o rival.jsonl 2>/dev/null &
rival=$!
wait_until 20 has_experiments rival.jsonl
echo "$target" >"$GROUP/cgroup.procs"
check "a thread from another session is warned of" wait_until 20 grep -q "can't be followed" log
wait_until 20 has_experiments profile.jsonl
stop_agent
check_equal "and counted as missed" "$(distinct profile.jsonl runtime .missed_members)" 1
echo "$target" >/sys/fs/cgroup/cgroup.procs
kill -TERM "$rival"
wait "$rival"
empty_group

for i in {1..7}; do
	strip -o "bare$i" "$PROGRAMS/ticker"
done
start_agent --all -p "$PROGRAMS/ticker:tick"
for i in {1..7}; do
	"./bare$i" -n 10 >/dev/null
done
wait_until 20 has_experiments profile.jsonl 2
stop_agent
check_complete "--all records" profile.jsonl
check_contains "under a bound, which it says" "$stderr" "by at most 10%"
check_equal "and notes" "$(distinct profile.jsonl startup '.settings.max_slowdown + 0')" 10
check_between "notices of stripped programs don't flood" "$(grep -c 'by function' log)" 1 4
check_matches "the rest are counted" "$stderr" '[0-9]+ more notices'

finish
