# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP output for shell tests. Source this file, make checks, and end with `finish`:
#
#	. "$SRCDIR/selftests/tap.sh"
#	run cozctl report missing.jsonl
#	check_status "a missing file is refused" 1
#	check_contains "the error names it" "$stderr" missing.jsonl
#	finish
#
# A test that ends before `finish` prints no plan, which the runner counts as a failure.

tap_count=0
tap_failures=0
status=0
stdout=
stderr=

# note TEXT...: a comment, of any number of lines.
note() {
	printf '%s\n' "$@" | sed 's/^/# /'
}

# pass NAME
pass() {
	echo "ok $((++tap_count)) - $1"
}

# fail NAME [DETAIL...]
fail() {
	echo "not ok $((++tap_count)) - $1"
	tap_failures=$((tap_failures + 1))
	shift
	[ $# -eq 0 ] || note "$@"
}

# run COMMAND...: sets $status, $stdout and $stderr.
run() {
	local capture

	capture=$(mktemp -d)
	status=0
	"$@" >"$capture/out" 2>"$capture/err" || status=$?
	stdout=$(<"$capture/out")
	stderr=$(<"$capture/err")
	rm -r "$capture"
}

# check NAME COMMAND...: passes if COMMAND succeeds. Its output is shown only if it doesn't.
check() {
	local name=$1 output

	shift
	output=$(mktemp)
	if "$@" >"$output" 2>&1; then
		pass "$name"
	else
		fail "$name" "failed: $*" "$(<"$output")"
	fi
	rm "$output"
}

# check_status NAME EXPECTED: the exit status of the last `run`.
check_status() {
	if [ "$status" -eq "$2" ]; then
		pass "$1"
	else
		fail "$1" "status $status, expected $2" "stdout: $stdout" "stderr: $stderr"
	fi
}

# check_equal NAME ACTUAL EXPECTED
check_equal() {
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "got:      $2" "expected: $3"
	fi
}

# check_contains NAME TEXT PART
check_contains() {
	if [[ $2 == *"$3"* ]]; then
		pass "$1"
	else
		fail "$1" "got: $2" "expected to contain: $3"
	fi
}

# check_matches NAME TEXT EXTENDED_REGEX
check_matches() {
	if [[ $2 =~ $3 ]]; then
		pass "$1"
	else
		fail "$1" "got: $2" "expected to match: $3"
	fi
}

# check_between NAME NUMBER LOW HIGH: inclusive; the numbers may have fractions. The log keeps
# them, to show how wide the margin is.
check_between() {
	if [[ $2 =~ ^[-+]?[0-9]*\.?[0-9]+([eE][-+]?[0-9]+)?$ ]] &&
		awk -v n="$2" -v low="$3" -v high="$4" \
			'BEGIN { exit !(n >= low && n <= high) }'; then
		pass "$1"
		note "$2 is from $3 to $4"
	else
		fail "$1" "got '$2', expected a number from $3 to $4"
	fi
}

# wait_until SECONDS COMMAND...: polls until COMMAND succeeds; fails if the time runs out.
wait_until() {
	local deadline=$((SECONDS + $1))

	shift
	until "$@"; do
		[ "$SECONDS" -le "$deadline" ] || return 1
		sleep 0.1
	done
}

# finish: prints the plan and exits.
finish() {
	echo "1..$tap_count"
	exit $((tap_failures > 0))
}
