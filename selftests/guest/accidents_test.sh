#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A ring that overflows, a full disk and a closed pipe, all during experiments at a high speedup.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

start_ticker ticker -t
ATTACH=(cozctl attach "$target" -p tick --fixed-line "$CHORE" --fixed-speedup 80)

# shellcheck disable=SC2317
has_lost_samples() {
	[ "$(cozctl status --json | jq '.sessions[0].lost_samples')" -gt 0 ]
}

"${ATTACH[@]}" -o overflow.jsonl 2>/dev/null &
agent=$!
wait_until 30 has_experiments overflow.jsonl 4
kill -STOP "$agent"
check "a stopped agent's ring overflows" wait_until 60 has_lost_samples
kill -CONT "$agent"
kill -TERM "$agent"
wait "$agent"
check_between "the profile counts the loss" \
	"$(distinct overflow.jsonl sampling .loss_counter_value)" 1 1e6
run cozctl report overflow.jsonl
check_matches "and the report tells of it" "$stdout$stderr" 'samples were lost|lost .*samples'

mkdir small
mount -t tmpfs -o size="$(wc -c <overflow.jsonl)" small small
cp overflow.jsonl small/profile.jsonl
run timeout 60 "${ATTACH[@]}" -o small/profile.jsonl
check_refused "a disk fills under a second run" 'No space'
check "the first run is intact" cmp -n "$(wc -c <overflow.jsonl)" overflow.jsonl small/profile.jsonl
check "and every record is whole" jq -es 'length > 0' small/profile.jsonl
umount small

timeout 60 "${ATTACH[@]}" -o - 2>errors | head -n 1 >first
status=${PIPESTATUS[0]} stderr=$(<errors)
check_refused "a closed pipe ends the run, with no signal" 'Broken pipe' '-o FILE'
check_equal "no session is left" "$(</sys/module/coz/refcnt)" 0
check "the target has run through all this" test "$(tocks_in 0.5)" -gt 0

finish
