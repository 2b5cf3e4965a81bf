#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A target that keeps running new copies of one program, which can't be sped up.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

BRIEF=brief.c:$(line_number brief.c 'line: brief')
BUILDER=("$PROGRAMS/builder" "$PROGRAMS/brief-bare" small)
ON_BRIEF="select((.selected | $SHORT_LOCATION) == \"$BRIEF\")"

mkdir small
mount -t tmpfs -o size=8m small small

# Copies are found out only when an experiment is lost to them, which may be the fifth or later.
run cozctl run -p tested --speedups 50 -o same.jsonl -- "${BUILDER[@]}" 1600 same
check_equal "no experiment claims to have sped up copies that came after it began" \
	"$(distinct same.jsonl experiment "$ON_BRIEF | .start_ns")" ""
check_contains "though their line is counted" \
	"$(distinct same.jsonl sample ".location | $SHORT_LOCATION")" "$BRIEF"
check_between "the other lines have the experiments instead" \
	"$(grep -c '"event":"experiment"' same.jsonl)" 5 100
check_contains "and the user is told why" "$stderr" "test-0 can't be sped up: new copies"
# The first experiment begins once the agent has read the C library, after up to 170 copies.
run cozctl run -p tested -s %/brief.c -o none.jsonl -- "${BUILDER[@]}" 500 same
check_refused "with no other line, that is the error" "test-0 can't be sped up" 'build it once'
umount small

finish
