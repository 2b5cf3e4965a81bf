#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Targets in the shapes in which programs are shipped.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# profile PROGRAM [OPTION...]
profile() {
	start_ticker "$1"
	run cozctl attach "$target" -p tick -d 4 --fixed-line "$TASK" -o "$1.jsonl" "${@:2}"
	check_complete "$1 is profiled" "$1.jsonl"
	# The task spins for three parts in five.
	check_between "$1: samples fall on the right line" "$(jq -s --arg task "$TASK" \
		"map(select(.event == \"sample\")) | (map(.count) | add) as \$all |
		.[] | select((.location | $SHORT_LOCATION) == \$task).count / \$all" "$1.jsonl")" \
		0.56 0.64
	check "$1: the kernel finds that line too" \
		jq -es 'map(.selected_samples // empty) | add > 0' "$1.jsonl"
}

profile ticker-nopie
profile ticker-dwarf4
profile ticker-shared -b '%/libticker.so'

run cozctl attach "$target" -p tick -d 1 -o unscoped.jsonl
check_refused "a library is out of scope unless -b names it" 'ticker-shared' '-b|--binary-scope'

finish
