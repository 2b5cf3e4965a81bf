# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of Java, Node and Python share. Their jobs' gains follow from counted loops.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

RUNTIMES=$BUILD/runtimes/bin
JOBS=$SRCDIR/selftests/fixtures/jobs

# start_job COMMAND...: sets $target, once it is warm, in place of the last.
start_job() {
	stop_target
	: >output
	"$@" &>output &
	target=$!
	until grep -q working output || ! kill -0 "$target"; do
		sleep 0.5
	done
}

# result FILE NAME JQ_FILTER: of the row with that name. Its first row is NAME "".
result() {
	cozctl report --json "$1" | jq -r --arg name "$2" \
		"first(.results[] | select(\$name == \"\" or .target == \$name)) | $3"
}

# check_gain FILE NAME LOW HIGH: in percent.
check_gain() {
	check_between "$2 gains what it should" "$(result "$1" "$2" '100 * .gain')" "$3" "$4"
}

# runtime_finding PID: what doctor says of it.
runtime_finding() {
	cozctl doctor --json "$1" | jq -r '.checks[] | select(.check == "runtime") | join(" ")'
}
