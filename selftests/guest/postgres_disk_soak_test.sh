#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# PostgreSQL with its WAL on a slow disk: the flush leads, and wait:disk tells what a faster one buys.
# timeout: 3600

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

run "$BUILD/bench/postgres"
check_status "PostgreSQL is measured" 0
note "$stdout"
check_met "The WAL's flush leads"
check_met "\`wait:disk\` is within 4 points"

finish
