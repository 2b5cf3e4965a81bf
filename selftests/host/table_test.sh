#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The report on a terminal: the answer, the source text, its width, and choosing what to show.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

export LANG=C.UTF-8 LC_ALL=C.UTF-8 TERM=xterm NO_COLOR=
LONG=a_file_with_a_name_that_goes_on_and_on_and_on_for_ever.c

# on_terminal COLUMNS ARGUMENTS
on_terminal() {
	run script -qec "stty cols $1; cozctl report $2" /dev/null </dev/null
}

mkdir code
printf '\xef\xbb\xbf1\r\n2\r\n\thot(); /* \e[2J */\r\n4\r\n5\r\n6\r\n\tslow(%0200d);' 0 >code/slow.c
cp code/slow.c code/hot.c
profile /src/slow.c >clean.jsonl

run cozctl report --source-map /sr=nowhere --source-map /src=code clean.jsonl
check_matches "the answer comes before the table" "$stdout" \
	'Optimise slow.c:7: made 50% faster, it cuts time per visit by 30.0%.*rank'
check_contains "with the contrast" "$stdout" \
	"hottest code is hot.c:3, with 75% of the samples, but its gain is +0.0% (no effect)"
check_matches "a row has a curve, a verdict and its source" "$stdout" \
	'▅ +worth optimising  slow\(0+\.\.\.'
check_contains "source stays text" "$stdout" 'no effect         hot(); /* \x1b[2J */'
check "a pipe gets no colour" test "${stdout//$'\e'/}" = "$stdout"
run env LC_ALL=C cozctl report clean.jsonl
check_equal "an ASCII locale gets ASCII" "$(grep -cP '[^ -~]' <<<"$stdout")" 0

on_terminal 80 clean.jsonl
check_contains "a terminal gets colour" "$stdout" $'\e[32mworth optimising'
profile "/src/$LONG" >long.jsonl
cp code/slow.c "code/$LONG"
for columns in 44 60 80 132; do
	NO_COLOR=1 on_terminal "$columns" '--source-map /src=code long.jsonl'
	check_between "it fits $columns columns" "$(tr -d '\r' <<<"$stdout" | wc -L)" 40 "$columns"
	check_matches "and keeps the name's end" "$stdout" ' 1  [^ ]*ever\.c:7 +\+30.0%'
done

run cozctl report --top 1 clean.jsonl
check_matches "--top cuts the table" "$(grep -c '^   [0-9]' <<<"$stdout") $stdout" '^1 .*1 of 2'
sed 's/served/other/' clean.jsonl >other.jsonl
check_equal "--point and --top choose in JSON too" \
	"$(cozctl report --json --top 1 --point other clean.jsonl other.jsonl |
		jq -c '[.results[] | [.point, .line, .verdict]]')" '[["other",7,"worth optimising"]]'
run cozctl report --point sreved clean.jsonl other.jsonl
check_matches "an unknown point is refused, with the real ones" "$status $stderr" '^1 .*served, other'
run cozctl report --source-map /src clean.jsonl
check_matches "a map needs both sides" "$status $stderr" '^2 .*OLD=NEW'

for build in aa bb; do
	sed "s|\"line\":[0-9]*|&,\"object\":\"/app\",\"build_id\":\"$build\"|" clean.jsonl >"$build.jsonl"
done
check_matches "builds are kept apart, with a notice" "$(cozctl report aa.jsonl bb.jsonl)" \
	'app@aa.*app@bb.*different builds of /app are kept apart'

# After the fix a visit takes 7 ns in place of 10, and line 9 is the bottleneck.
profile /src/next.c | sed 's/"duration_ns":700,/"duration_ns":560,/; s/"duration_ns":1000,/"duration_ns":700,/' \
	>after.jsonl
run cozctl diff clean.jsonl after.jsonl
check_matches "diff tells what was delivered" "$stdout" \
	'10 ns before, 7 ns after.*Faster: a gain of \+30.0%.*was slow.c:7.*60.0% at most.*50% of that'
check_contains "and what is next" "$stdout" 'is now next.c:7: making it 50% faster gains 20.0%'
check_matches "no change is no gain" "$(cozctl diff aa.jsonl bb.jsonl)" 'No clear.*still slow.c:7'
check_equal "a loss is a loss" "$(cozctl diff --json after.jsonl clean.jsonl |
	jq -c '.comparisons[] | [.change, .before.baseline_ns, .after.bottleneck.file]')" \
	'["slower",7,"/src/slow.c"]'
run cozctl diff clean.jsonl other.jsonl
check_matches "diff needs a common point" "$status $stderr" '^1 .*nothing to compare.*-p NAME'

finish
