# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the tests of --max-slowdown share: the real slowdown, as programs/metered.c measures it.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

HOT=metered.c:$(line_number metered.c 'line: hot')
METER=/dev/shm/meter

# start_metered ARGUMENT...: sets $target, and $free to its rounds a second when left alone.
start_metered() {
	stop_target
	"$PROGRAMS/metered" "$@" >"$METER" &
	target=$!
	sleep 1.5
	free=$(awk 'NR == 1 { time = $1; rounds = $2 } END { print ($2 - rounds) / ($1 - time) }' \
		"$METER")
	rm -f profile.jsonl
}

# worst_slowdown: in percent, over any 10 s so far.
worst_slowdown() {
	awk -v free="$free" '{ time[NR] = $1; rounds[NR] = $2 }
		{ while ($1 - time[first + 1] >= 10) first++ }
		first { slower = free * ($1 - time[first]) / ($2 - rounds[first]) - 1 }
		first && (worst == "" || slower > worst) { worst = slower }
		END { if (worst != "") print 100 * worst }' "$METER"
}

# check_bound NAME PERCENT: the last `run` gave a profile, and kept that bound to half a point.
check_bound() {
	# First, since the other checks may take the target's CPU.
	check_between "$1: the bound of $2% is kept" "$(worst_slowdown)" 0 "$2.5"
	check_complete "$1: there is a profile" profile.jsonl
	note "$stderr"
}

# hot_result KEY
hot_result() {
	cozctl report --json profile.jsonl | jq ".results[0].$1"
}
