#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# cozctl attach with its defaults, and the profile that it writes.
# shellcheck disable=SC2016 # the variables are jq's

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# keys EVENT COUNT: the first keys of each such record, in the file's order.
keys() {
	distinct profile.jsonl "$1" "keys_unsorted[:$2] | join(\",\")"
}

# holds JQ_FILTER: of the array of all records.
# shellcheck disable=SC2317
holds() {
	jq -es "def all_of(\$event): map(select(.event == \$event)); $1" profile.jsonl
}

start_ticker ticker
run cozctl attach "$target" -p tick -d 3
check_complete "attach writes profile.jsonl" profile.jsonl
check_equal "standard output stays empty" "$stdout" ""
check "there is no status line without a terminal" test "${stderr//[$'\r\e']/}" = "$stderr"
check "the target still runs" test "$(tocks_in 0.5)" -gt 0
check_contains "experiments choose the hottest line" "$(selected profile.jsonl)" "$TASK"

check_equal "every line starts with the schema and the event" \
	"$(grep -cv '^{"schema":"coz.profile/v1","event":"' profile.jsonl)" 0
check_matches "the records come in order" "$(jq -j '.event + " "' profile.jsonl)" \
	'^startup (experiment throughput )+runtime sampling (sample )+$'
check_equal "keys of startup" "$(keys startup 3)" schema,event,timestamp_ns
check_equal "keys of experiment" "$(keys experiment 6)" \
	schema,event,selected,virtual_speedup,duration_ns,selected_samples
check_equal "keys of throughput" "$(keys throughput 4)" schema,event,name,delta
check_equal "keys of runtime" "$(keys runtime 3)" schema,event,duration_ns
check_equal "keys of sample" "$(keys sample 4)" schema,event,location,count
check_equal "keys of sampling" "$(keys sampling 13)" "schema,event,record_count,$(printf %s, \
	{sample,lost}_record_count lost_event_count lost_samples_{record_,}count \
	{,un}throttle_record_count loss_counter_{status,value})terminal_status"

check "speedups go in steps of 5%, with baselines" holds 'all_of("experiment") |
	map(.virtual_speedup * 20) | min == 0 and max > 0 and max <= 20 and
	all(. - round | fabs < 1e-6)'
check "every experiment has at least 5 visits" holds 'all_of("throughput") | all(.delta >= 5)'
check "samples are sorted, and none is zero" holds 'all_of("sample") |
	. == sort_by(.location.file, .location.line) and all(.count > 0)'
check "the counts of records add up" holds '(all_of("sample") | map(.count) | add) as $charged |
	all_of("sampling")[0] | $charged > 100 and .sample_record_count >= $charged and
	.record_count >= .sample_record_count + .lost_record_count + .lost_samples_record_count +
		.throttle_record_count + .unthrottle_record_count'
check_between "-d sets the run's length" "$(distinct profile.jsonl runtime '.duration_ns / 1e9')" \
	3 3.05
build_id=$(readelf -n "$PROGRAMS/ticker" | awk '/Build ID/ { print $3 }')
check "the build ID is recorded" grep -qF "\"${build_id:?}\"" profile.jsonl
check_equal "the command is recorded" "$(distinct profile.jsonl startup '.command[0]')" \
	"$PROGRAMS/ticker"

run cozctl report profile.jsonl
check_contains "the report names the line" "$stdout" "$TASK"

cp profile.jsonl first.jsonl
run cozctl attach "$target" -p tick -d 1
check_status "a second attach succeeds" 0
check "it leaves the first run as it was" cmp -n "$(wc -c <first.jsonl)" first.jsonl profile.jsonl
check "it appends a run" holds '[all_of("startup", "sampling") | length] == [2, 2]'

run cozctl attach "$target" -p tick -d 1 -o -
printf '%s\n' "$stdout" >piped.jsonl
check_complete "-o - writes to standard output" piped.jsonl
check_equal "and nothing else goes there" "$(grep -cv '^{"schema"' piped.jsonl)" 0
check "and no file is named -" test ! -e -

finish
