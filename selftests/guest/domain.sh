# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of --cgroup and --all share, on top of common.sh.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

GROUP_NAME=/coz-test-$$
GROUP=/sys/fs/cgroup$GROUP_NAME
mkdir "$GROUP"

group_is_empty() {
	grep -q 'populated 0' "$GROUP/cgroup.events"
}

empty_group() {
	echo 1 >"$GROUP/cgroup.kill"
	wait_until 60 group_is_empty
}
trap 'stop_target; empty_group; rmdir "$GROUP"' EXIT

# spawn COMMAND...: starts it in the group, and sets $spawned.
spawn() {
	(echo 0 >"$GROUP/cgroup.procs" && exec "$@") &
	spawned=$!
	disown
}

# start_agent OPTION...: sets $agent, once it has begun a new profile.jsonl. Messages go to "log".
start_agent() {
	rm -f profile.jsonl
	cozctl attach "$@" -o - >profile.jsonl 2>log &
	agent=$!
	wait_until 60 test -s profile.jsonl
}

# members: the live threads of the one session.
members() {
	cozctl status --json | jq '.sessions[0].members'
}

has_members() {
	[ "$(members)" = "$1" ]
}
