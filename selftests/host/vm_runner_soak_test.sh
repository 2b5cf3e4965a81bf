#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# selftests/run counts every way of not passing as a failure, on the host and in a guest.

. "$SRCDIR/selftests/tap.sh"

mkdir -p tests/host tests/guest

# add NAME LINE...
add() {
	printf '%s\n' "${@:2}" >"tests/$1_test.sh"
}

# totals NAME PATTERN EXPECTED [FULL]: the runner's status and last line.
totals() {
	run env TESTS="$PWD/tests" LOGS="$PWD/logs" ONLY="$2" FULL="${4:-}" "$SRCDIR/selftests/run"
	check_equal "$1" "$status: ${stdout##*$'\n'}" "$3"
}

add host/good 'echo 1..2; echo ok 1; echo ok 2'
add host/good_slow 'echo 1..1; echo ok 1'
add host/bad 'echo 1..2; echo ok 1; echo not ok 2; exit 1'
add host/skip 'echo 1..1; echo "ok 1 # SKIP no reason"'
add host/unplanned 'echo ok 1'
add host/short 'echo 1..2; echo ok 1'
add host/status 'echo 1..1; echo ok 1; exit 3'
add host/empty 'echo 1..0'
add host/hang '# timeout: 1' 'echo 1..1; echo ok 1; sleep 100'

totals "passes are counted" host/good '0: 2 passed, 0 failed'
totals "FULL adds the slow tests" host/good '0: 3 passed, 0 failed' 1
totals "a failed check fails" host/bad '1: 1 passed, 1 failed'
totals "a skip fails" host/skip '1: 0 passed, 1 failed'
totals "a missing plan fails" host/unplanned '1: 1 passed, 1 failed'
totals "a missing result fails" host/short '1: 1 passed, 1 failed'
totals "an exit status fails" host/status '1: 1 passed, 1 failed'
totals "a test of nothing fails" host/empty '1: 0 passed, 1 failed'
totals "a timeout fails" host/hang '1: 1 passed, 1 failed'
totals "a pattern that matches nothing fails" nothing '1: 0 passed, 1 failed'

add guest/a_unloads 'echo 1..1; rmmod coz && echo ok 1'
add guest/b_loaded 'echo 1..1; test -c /dev/coz && echo ok 1'
add guest/c_panics 'echo 1..1; echo c >/proc/sysrq-trigger'
add guest/d_after 'echo 1..1; echo ok 1'
totals "a panic fails one test, and the others still run" guest/ '1: 3 passed, 1 failed'
check_matches "the panic is shown under its test" "$stdout" 'FAIL guest/c_panics.*Kernel panic'

finish
