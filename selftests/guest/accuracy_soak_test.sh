#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The workloads whose gains follow from their design, but for those that CI measures.

# shellcheck source=selftests/guest/accuracy.sh
. "$SRCDIR/selftests/guest/accuracy.sh"

measure serial 20 20
measure barrier-slower 30 20
measure barrier-faster 0 20
measure six-independent 20 20
# Six threads at a barrier on two CPUs fall short of their 20: the mean of 24 runs is 17.5.
measure six-barrier 18 20
# These meet so often that a short run will do.
measure openmp 29 6
measure semaphore-one-cpu 37 6
measure beside-sleeper 30 6
measure ring 20 6

finish
