#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Node under run: its flags, functions that V8 has inlined, and the files that it writes.

# shellcheck source=selftests/guest/runtimes.sh
. "$SRCDIR/selftests/guest/runtimes.sh"

run cozctl run -p syscall:write -d 17 -o node.jsonl -- timeout 18 "$RUNTIMES/node" "$JOBS/job.js"
check "it is profiled with no flag of the user's" has_experiments node.jsonl
check_equal "a function that was inlined leads" "$(result node.jsonl "" .target)" job.js:price
check_gain node.jsonl job.js:price 30 46
# The command itself, timeout, is in scope too.
check_equal "nothing of Node's own was tried but its compiler and collector" \
	"$(distinct node.jsonl experiment '.selected |
		select(tostring | test("node:(compiler|garbage-collector)") | not) |
		.object | split("/") | last | select(. != "timeout")')" job.js
check_equal "its dump and its log are deleted" "$(ls)" node.jsonl

finish
