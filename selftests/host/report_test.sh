#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cozctl report, on profiles whose answers are known.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

profile /src/slow.c >clean.jsonl
run cozctl report clean.jsonl
clean=$stdout
check_status "a profile is reported" 0
check_matches "the bottleneck is first" "$clean" \
	' 1  slow.c:7 +\+30.0% +\+29.[01] to \+3(0.9|1.0) +25.0% +4'
check_matches "the hot line gains nothing" "$clean" ' 2  hot.c:3 +\+0.0% .* 75.0% +8'
check_contains "the common directory is named once" "$clean" "Files are in /src/"
check_contains "the run's warnings are shown" "$clean" "The load was odd."

run cozctl report --json clean.jsonl
json=$(tr -d ' \n' <<<"$stdout")
check_contains "JSON is versioned" "$json" '{"schema":"coz.report/v1"'
check_contains "JSON is in rank order" "$json" \
	'"results":[{"file":"/src/slow.c","line":7,"point":"served","measure":"throughput",'
check_contains "JSON has the baseline and slope" "$json" '"baseline_ns":10.0,"slope":0.6,'
check_contains "JSON has the curve" "$json" \
	'{"speedup":0.5,"gain":0.3,"gain_low":0.2905,"gain_high":0.3095,"experiments":4}'

mkdir saved
{
	printf '\xef\xbb\xbf'
	sed 's/$/\r\n\r/' clean.jsonl | head -c -4
} >saved/clean.jsonl
run env -C saved cozctl report clean.jsonl
check_equal "a BOM, CRLF, blank lines and no final newline change nothing" "$stdout" "$clean"

run cozctl report clean.jsonl - <saved/clean.jsonl
check_contains "files and standard input merge" "$stdout" "served: 24 experiments"
run cozctl report clean.jsonl ./clean.jsonl
check_contains "a file given twice counts once" "$stdout" "served: 12 experiments"

head -n 26 clean.jsonl | head -c -20 >killed.jsonl
run cozctl report killed.jsonl
check_matches "a killed run is used" "$stdout" ' 1  slow.c:7 +\+30.0% .* - +4'
check_contains "and said to be killed" "$stdout" "killed.jsonl:1: this run was killed"
check_contains "and cut off" "$stdout" "killed.jsonl:26: the last line is cut off"

profile '\u001b[2J.c' >escape.jsonl
run cozctl report escape.jsonl
check_contains "escape codes stay text" "$stdout" '\x1b[2J.c:7'

profile 'del\u007f.c' >delete.jsonl
check_contains "in JSON too" "$(cozctl report --json delete.jsonl)" 'del\u007f.c'

# refused NAME STATUS MESSAGE ARGUMENT...
refused() {
	run cozctl report "${@:4}"
	check_status "$1 is refused" "$2"
	check_contains "$1 is explained" "$stderr" "$3"
}

: >empty.jsonl
head -n 7 clean.jsonl >thin.jsonl
sed '5s/100/"many"/' clean.jsonl >damaged.jsonl
refused "an empty profile" 1 "no experiments" empty.jsonl
refused "a thin profile" 1 "Record for longer" --json thin.jsonl
refused "damage" 1 'damaged.jsonl:5: "delta" must be' damaged.jsonl
refused "a missing file" 1 "missing.jsonl: No such file" missing.jsonl
refused "a directory" 1 "Is a directory" saved
refused "no file" 2 "no profile given"
refused "an unknown option" 2 "--bogus" --bogus clean.jsonl

run sh -c 'cozctl report clean.jsonl >/dev/full'
check_status "a report that can't be written fails" 1

# with_verdict KEY_AND_VALUE: the clean profile, with that added to its runtime record.
with_verdict() {
	sed "s|\"warnings\"|$1,&|" clean.jsonl
}

with_verdict '"rate_limited":["served"]' >limited.jsonl
run cozctl report limited.jsonl
check_status "a verdict alone is a report" 0
check_matches "a rate-limited point gets the remedy" "$stdout" 'served is rate-limited.*closed loop'
check_equal "and no gain" "$(grep -c slow.c <<<"$stdout")" 0
run cozctl report limited.jsonl clean.jsonl
check_matches "another run's gains still count" "$stdout" 'Left out 1 rate-limited.* 1  slow.c:7'
sed '1s/}$/,"checks_rates":true}/' clean.jsonl >unchecked.jsonl
run cozctl report unchecked.jsonl
check_matches "no gain is claimed before a rate limit is ruled out" "$stdout" \
	'rate limit has not been ruled out.*Record for longer.* 1  slow.c:7 .*too little data'
check_equal "in JSON too" "$(cozctl report --json unchecked.jsonl |
	jq -c '[.points[0].rate_unchecked, .results[0].verdict, .results[0].reason]')" \
	'[true,"too little data","a rate limit has not been ruled out"]'
sed -i 's|"warnings"|"not_rate_limited":["served"],&|' unchecked.jsonl
check_contains "and then it is" "$(cozctl report unchecked.jsonl)" "Optimise slow.c:7"

sed 's/"duration_ns":700,/"duration_ns":991,/' clean.jsonl >slight.jsonl
check_matches "a sure gain of no effect says why" "$(cozctl report slight.jsonl)" \
	'slow.c:7 +\+0.9%.*no effect.*a sure gain, but under the 1%'

with_verdict '"spin_waits":[{"file":"/src/slow.c","line":7}]' >spin.jsonl
run cozctl report spin.jsonl
check_matches "a spin-wait gives up its rank" "$stdout" ' 1  hot.c:3.*slow.c:7 is a spin-wait'
check_matches "but not in a run that measured it" "$(cozctl report spin.jsonl clean.jsonl)" \
	' 1  slow.c:7 +\+30.0% [^%]*25.0% +4'
with_verdict '"spin_waits":[7]' >odd.jsonl
run cozctl report odd.jsonl
check_contains "a damaged verdict is named" "$stderr" '"spin_waits" must be'

sed 's|/src/slow.c","line":7|libz.so:deflate","line":0|' clean.jsonl >mixed.jsonl
run cozctl report mixed.jsonl
check_matches "a function has no line number" "$stdout" \
	'rank  line or function .* 1  libz.so:deflate +\+30.* 2  hot.c:3'
run cozctl report --json mixed.jsonl
check_equal "and a key of its own" "$(grep -c '"function": "libz.so:deflate"' <<<"$stdout")" 1

with_verdict '"stacks":1000,"stacks_unreached":51' >stacks.jsonl
check_contains "stacks out of scope are told of" "$(cozctl report stacks.jsonl)" \
	"5.1% of this run's"
with_verdict '"stacks":1000,"stacks_unreached":50' >stacks.jsonl
check_equal "but not up to 5%" "$(cozctl report stacks.jsonl | grep -c 'no frame')" 0

# with_latency KEYS: the rate-limited profile, with a latency line after each throughput line.
with_latency() {
	sed "/\"throughput\"/a $(record latency \
		"\"name\":\"served\",\"arrivals\":100,\"departures\":100,\"outstanding\":2$1")" \
		limited.jsonl >latency.jsonl
	run cozctl report latency.jsonl
}

with_latency ''
check_matches "a rate limit hides only throughput" "$stdout" \
	'throughput only.*Latency of served, mean 20 ns.*mean latency.* 1  slow.c:7 +\+30.0%'
check_matches "what a plain latency line lacks is said" "$stdout" 'No p50 or p99.*is rough'
with_latency ',"flight_ns":210000,"histogram":[[2048,100]]'
check_matches "each percentile has a ranking" "$stdout" \
	'mean 2.1 us.*p50 2.11 us.*p99.*2 lines had too few requests'
for damage in '"flight_ns":"1"' '"histogram":7' '"histogram":[[2048]]' '"histogram":[[2049,1]]' \
	'"histogram":[[2048,-1]]' '"histogram":[[2048,1],[2048,1]]'; do
	with_latency ",$damage"
	check_contains "$damage is refused" "$stderr" "latency.jsonl:4: ${damage%%:*} must"
done

finish
