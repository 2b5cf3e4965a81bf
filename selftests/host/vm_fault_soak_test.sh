#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Whatever goes wrong with the guest fails the run, even though the command succeeds.

. "$SRCDIR/selftests/tap.sh"
. "$SRCDIR/scripts/common.sh"

# shellcheck disable=SC2317
vm() {
	"$SRCDIR/scripts/vm" --no-build --no-module --timeout 90 "$@"
}

# A module of our name that misbehaves on request. Having no exit function, it cannot be removed.
cat >coz.c <<'END'
#include <linux/module.h>

static bool warn, oops;
static int *volatile nowhere;
module_param(warn, bool, 0);
module_param(oops, bool, 0);

static int __init misbehave(void)
{
	WARN_ON(warn);
	return oops ? *nowhere : 0;
}
module_init(misbehave);
MODULE_LICENSE("GPL");
END
echo 'obj-m := coz.o' >Kbuild
"$SRCDIR/scripts/setup" packages kernel-6.12
check "the faulty module builds" env MAKEFLAGS= make -C "$CACHE/kernel-6.12/build" M="$PWD" modules

run vm -- sh -c 'insmod coz.ko warn=1; true'
check_status "a warning fails the run" 125
check_matches "and its log is shown" "$stderr" 'WARNING: .*misbehave.*reported a fault'

run vm -- sh -c 'insmod coz.ko oops=1; true'
check_status "an oops fails the run" 125
check_matches "and its log is shown" "$stderr" 'NULL pointer dereference.*reported a fault'

run vm -- insmod coz.ko
check_matches "a failed rmmod fails the run" "$status $stderr" '^125 .*could not be unloaded'

run vm -- busybox poweroff -f
check_matches "a guest that never reports fails the run" "$status $stderr" \
	'^125 .*without reporting'

# The signal comes once the command runs, so that the test need not guess how long a boot takes.
"$SRCDIR/scripts/vm" --no-build --no-module --timeout 90 -- sh -c 'echo started; sleep 1000' \
	>output 2>errors &
wait_until 90 grep -qs started output
kill -ALRM $!
wait $!
check_matches "a hang shows where the CPUs were" "$? $(<errors)" '^124 .*Call Trace.*timed out'

run vm --timeout 1 -- sleep 1000
check_matches "the timeout ends the guest" "$status $stderr" '^124 .*timed out after 1 s'

vm -- seq 100000 2>errors | head -n 1 >/dev/null
check_equal "a reader that leaves early is no hang" "${PIPESTATUS[0]} $(<errors)" '0 '

finish
