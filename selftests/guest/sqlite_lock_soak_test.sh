#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# SQLite with two threads on one connection: the report names the connection's mutex.
# timeout: 1800

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

run "$BUILD/bench/lock"
check_status "SQLite is measured" 0
note "$stdout"
check_met "It is waited for at SQLite's mutex"
check_met "It is released there"
check_met "It has most of the path"
check_met "The query runs under it"

finish
