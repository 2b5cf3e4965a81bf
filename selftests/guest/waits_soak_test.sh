#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The report gives true gains under harder quotas, for an idle server, and for more CPUs.

# shellcheck source=selftests/guest/waits.sh
. "$SRCDIR/selftests/guest/waits.sh"

measure quota-each quota-spinning idle-server cpu-serial cpu-rivals-napper
check_row quota-each 29 31 5
check_row quota-spinning 18 22 6
check_row idle-server -0.5 0.5 1.5
check_row cpu-serial 0 2 4
check_row cpu-rivals-napper 49 51 4

finish
