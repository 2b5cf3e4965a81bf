#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The time and memory of a query on traces of 10 and 100 MB, three times each.

set -euo pipefail

trace=$(mktemp)
trap 'rm -f "$trace"' EXIT

echo '| Content | MB | Seconds | Peak KiB | Rows |'
echo '|---|---|---|---|---|'
for content in pauses switches; do
	for size in 10 100; do
		trace-maker "$content" "$size" >"$trace"
		for _ in 1 2 3; do
			{
				/usr/bin/time -f "| $content | $size | %e | %M |" cozctl query --csv \
					'SELECT (SELECT count(*) FROM slice) + count(*) FROM sched' "$trace"
			} 2>&1 | tr -d '\r' | tail -n 2 | tac | xargs printf '%s '
			echo '|'
		done
	done
done
