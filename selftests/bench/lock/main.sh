#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# SQLite with two threads on one connection. Run it as: scripts/bench lock
# shellcheck disable=SC2016

set -euo pipefail
shopt -s inherit_errexit

HERE=$(dirname "$(readlink -f "$0")")
# shellcheck source=selftests/bench/unguided.sh
. "$HERE/../unguided.sh"

SOURCE=$(dirname "$0")/sqlite/sqlite3.c
STEP_LINE=$(grep -n sqlite3_step "$HERE/driver.c" | cut -d: -f1)
PROFILE_SECONDS=8
# One thread or the other holds the mutex all the time, so anything less than most is wrong.
MIN_PERCENT=50

usage() {
	cat <<-END
	Usage: scripts/bench lock

	Profiles two threads that share a connection to SQLite, for $PROFILE_SECONDS s with default
	options, and shows the lock that the report names first. The profile is kept in
	\$BUILD/bench, as lock-sqlite.jsonl.
	END
}

# describe TARGET: a line of SQLite gets its function and its text, since its number tells nothing.
describe() {
	if [[ $1 =~ sqlite3\.c:([0-9]+)$ ]]; then
		head -n "${BASH_REMATCH[1]}" "$SOURCE" | grep -E '^[a-zA-Z].*\(' | tail -n 1 |
			sed -E "s/\(.*//; s/.*[ *](.*)/\`${BASH_REMATCH[0]}\` in \1, /" | tr -d '\n'
		sed -n "${BASH_REMATCH[1]}{s/^ *\(.*\)/\`\1\`/p;q}" "$SOURCE"
	else
		echo "\`$1\`"
	fi
}

matches() {
	[[ $1 =~ $2 ]]
}

show_lock() {
	local waited released percent target first=''

	IFS=$'\t' read -r waited released percent < <(ask_report sqlite '$path.locks[0] |
		[.waited_at // "nowhere", .released_at // "nowhere", (.share // 0 | percent)] | @tsv')
	waited=$(describe "$waited")
	released=$(describe "$released")
	print_verdict "It is waited for at SQLite's mutex" "$waited" \
		matches "$waited" 'mutex_enter|[mM]utexEnter'
	print_verdict "It is released there" "$released" \
		matches "$released" 'mutex_leave|[mM]utexLeave'
	print_verdict "It has most of the path" "$percent%" \
		awk "BEGIN { exit $percent < $MIN_PERCENT }"
	printf '\n| Under the lock | Share, %% |\n|---|--:|\n'
	while IFS=$'\t' read -r target percent; do
		target=$(describe "$target")
		first=${first:-$target}
		echo "| ${target//|/\\|} | $percent |"
	done < <(ask_report sqlite '$path.locks[0].under[:5][]? | [.target, (.share | percent)] | @tsv')
	echo
	print_verdict "The query runs under it" "${first:-nothing}" \
		matches "$first" "sqlite3(VdbeExec|Step|_step)|driver\.c:$STEP_LINE\`"
}

case $* in
'') ;;
--help) usage; exit ;;
*) usage >&2; exit 2 ;;
esac

scratch=$(mktemp -d)
exec {output}< <(exec "$0-target")
driver=$!
trap 'kill -KILL "$driver" 2>/dev/null; rm -r "$scratch"' EXIT
read -r -u "$output" || die "the driver did not start"

record sqlite "$driver" -p progress -d "$PROFILE_SECONDS"
kill -STOP "$driver"
print_overview sqlite
show_lock
