#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Programs built with Debian's copy of upstream's coz.h, in Rust, with clang's sanitizers, and for 32 bits.

# shellcheck source=selftests/guest/marks.sh
. "$SRCDIR/selftests/guest/marks.sh"

run cozctl run --fixed-speedup 0 -- "$PROGRAMS/marked-upstream" 500 1000 3
check_marks "upstream's coz.h" 1000

rm -f profile.jsonl
run cozctl run -- "$PROGRAMS/marked-rust"
check_complete "a Rust program that looks up a counter has a profile" profile.jsonl
check_equal "its point has its name" "$(distinct profile.jsonl throughput .name)" item

check_starts counted "$PROGRAMS"/starter-clang-{asan,shared-asan,msan}
check_starts '' "$PROGRAMS/exit32"

finish
