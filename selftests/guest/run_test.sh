#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cozctl run: the command's arguments, streams, descendants and exit status.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

ticker=$PROGRAMS/ticker

run cozctl run -p tick -o plain.jsonl -- "$ticker" -n 400
check_complete "run profiles a command until it exits" plain.jsonl
check_equal "the command's output passes through" "$stdout" "$(yes tock | head -n 40)"

run cozctl run -p tick -o status.jsonl --- "$ticker" -n 400 -x 42
check_status "--- works too, and the exit status passes through" 42
check "that run has its experiments" has_experiments status.jsonl

cozctl run -p tick -o killed.jsonl -- "$ticker" >/dev/null 2>&1 &
agent=$!
wait_until 20 has_experiments killed.jsonl
pkill -KILL -P "$agent" -x ticker
wait "$agent"
check_equal "a command's death by a signal is reported as a shell would" $? 137

run cozctl run --end-to-end --fixed-line "$TASK" --fixed-speedup 50 -o whole.jsonl -- \
	"$ticker" -n 2000
check_complete "--end-to-end needs no progress point" whole.jsonl
check_equal "it makes one experiment of the run" "$(grep -c '"event":"experiment"' whole.jsonl)" 1
# Half of three parts in five is saved.
check_between "which lasts as long as the run, less the 30% that is saved" \
	"$(jq -s 'map(.duration_ns // empty) | .[0] / .[1]' whole.jsonl)" 0.68 0.72

# The shell's arguments hold a secret. Only the last of them differs. The ticker must last
# until the agent, which may be reading the shell's libraries, has found its line.
ln -s "$ticker" ticker
for case in 1 1 2 '2 --record-command'; do
	read -r input option <<<"$case"
	cozctl run --end-to-end --fixed-line "$TASK" --fixed-speedup 0 -o "secret$option.jsonl" \
		--trace "secret$option.pftrace" ${option:+"$option"} -- \
		sh -c "exec ./ticker -n 1000" --password=hunter2 "$input" &>/dev/null
done
check_equal "arguments are stored only on request" "$(grep -l hunter2 secret*)" \
	$'secret--record-command.jsonl\nsecret--record-command.pftrace'
check_equal "otherwise the program's name is" "$(distinct secret.jsonl startup '.command[]')" sh
check_equal "runs of one command are still known as such" "$(value_of "SELECT group_concat(ids, ' ')
	FROM (SELECT group_concat(id) ids FROM runs GROUP BY command_digest ORDER BY 1)" \
	secret.jsonl secret--record-command.jsonl)" "1,2 3,4"

run cozctl run -p tick -o missing.jsonl -- ./no-such-command
check "a missing command fails" test "$status" -ne 0
check_contains "and is named" "$stderr" no-such-command

run cozctl run -p tick -o early.jsonl -- "$ticker" -n 1
check_refused "a command that ends before any experiment is no success" 'experiment|visit'

finish
