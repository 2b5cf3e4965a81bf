#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Coz's two formats, in and out.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

# results FILE...
results() {
	cozctl report --json "$@" | jq -c '[.results[] | [.file, .line, .point, .slope, .sample_share]]'
}

profile 'C:/a b/slow.c' >clean.jsonl
expected=$(results clean.jsonl)
check_contains "the known answer" "$expected" '[["C:/a b/slow.c",7,"served",0.6,0.25]'
for format in coz coz-json v1; do
	cozctl export --format "$format" -o "$format" clean.jsonl 2>/dev/null
	check_equal "$format gives the same results" "$(results "$format")" "$expected"
	check_equal "and does once turned into v1" \
		"$(cozctl export --format v1 "$format" 2>/dev/null | results -)" "$expected"
	{ printf '\xef\xbb\xbf'; sed 's/$/\r\n\r/' "$format" | head -c -4; } >saved
	check_equal "and as Windows saves it" "$(results saved)" "$expected"
done
check "v1 is copied exactly" cmp clean.jsonl v1
check_equal "the text is Coz's" "$(sed -n 4,5p coz)" \
	$'experiment\tselected=/src/hot.c:3\tspeedup=0.5\tduration=1000\tselected-samples=5
throughput-point\tname=served\tdelta=100'
check_equal "and so is the JSON" "$(tail -n 1 coz-json)" \
	'{"type":"samples","location":"C:/a b/slow.c:7","count":100}'
check_equal "formats merge" "$(cat coz v1 coz-json | cozctl report --json - | jq .runs)" 3

# An old file: other spellings, an ending in mid-run, and a duration below zero.
{
	sed -n 1,13p coz
	printf 'runtime\ttime=1\nsamples\tlocation=/src/hot.c:3\tcount=200\n'
	printf 'experiment\tselected=x.c:1\tspeedup=1.00\tduration=18446744073709551000\t%s\n' \
		selected-samples=9
	printf 'throughput_point\tname=served\tdelta=1\n'
	sed -n 14,25p coz | sed 's/^throughput-point\(.*\)/progress-point\1\ttype=source/'
	printf 'shutdown\ttime=9\tsamples=400\n'
	sed -n '26,$p' coz
} >old.coz
check_equal "an old file gives the same results" "$(results old.coz)" "$expected"

# left_out FILE: cut lines, killed runs and wrapped durations.
left_out() {
	cozctl report --json "$1" | jq -c '[.left_out[]]'
}

check_equal "its wrapped duration is counted" "$(left_out old.coz)" '[0,0,1]'
sed '4s/"duration":1000/"duration":18446744073709551000/' coz-json >wrapped.json
check_equal "in JSON too" "$(left_out wrapped.json)" '[0,0,1]'
for format in coz coz-json; do
	head -n 25 "$format" | head -c -10 >killed
	check_equal "a killed, cut-off $format is used" "$(left_out killed)" '[1,1,0]'
done
for damage in 's/delta=100/delta=many/' 's/delta=100/delta=-1/' 's/^throughput-point/surprise/'; do
	sed "5$damage" coz >damaged
	run cozctl report damaged
	check_matches "$damage is located" "$status $stderr" '^1 cozctl: damaged:5: '
done

profile 'tab\there\nsamples\tlocation=x.c' >odd.jsonl
check_equal "a name can't break the text format" \
	"$(cozctl export --format coz odd.jsonl 2>/dev/null | wc -l)" "$(wc -l <coz)"

run cozctl export --format coz -o clean.jsonl clean.jsonl
check_matches "no file is overwritten" "$status $stderr" '^1 .*exists already, so it was left alone'
check "and it is whole" cmp clean.jsonl v1
run cozctl export --format coz -o new damaged
check "a failed export leaves no file" test "$status" -eq 1 -a ! -e new
run cozctl export --format xml clean.jsonl
check_matches "an unknown format is refused" "$status $stderr" '^2 .*coz, coz-json, perfetto or v1'

for format in coz coz-json v1; do
	gzip <"$format" >"$format.gz"
	check_equal "gzipped $format is read" "$(results "$format.gz")" "$expected"
	for bytes in 2 10 30; do
		head -n 25 "$format" | head -c "-$bytes" | cat - "$format" >joined
		check_equal "$format that lacks $bytes bytes, and then another run" \
			"$(cozctl report --json joined | jq -c '[.runs, .left_out[]]')" '[2,1,1,0]'
	done
done
check_equal "gzip is read from a pipe" "$(gzip <v1 | results -)" "$expected"
check "and by export" cmp v1 <(cozctl export --format v1 v1.gz 2>/dev/null)
check "and by diff" cozctl diff v1 v1.gz
check_contains "and by query, as a trace is" "$(cozctl export --format perfetto v1 2>/dev/null |
	gzip | cozctl query 'SELECT count(*) FROM slice, runs' - v1.gz 2>&1)" 13
run cozctl report <(head -c -8 v1.gz; printf 12345678)
check_matches "a wrong checksum is damage" "$status $stderr" '^1 .*damaged gzip'
run cozctl report <(cat v1.gz v1)
check_matches "and so is text after the end" "$status $stderr" '^1 .*damaged gzip'
run cozctl report <(yes "$(printf '%1000s' '')" | head -c 18M | gzip)
check_matches "a bomb is refused" "$status $stderr" '^1 .*unpacks to over 100 times'

# within MIB FILE: a report with only that much memory.
within() {
	run prlimit --data=$(($1 << 20)) cozctl report "$2"
}

# repeated TEXT BYTES
repeated() {
	yes "$1" | tr -d '\n' | head -c "$2"
}

for element in '{},' '[],' '"",' '0,' '{"":'; do
	record startup "\"command\":[$(repeated "$element" 6000000)0]" >dense
	within 100 dense
	check_matches "a line of $element is refused in little memory" "$status $stderr" \
		'^1 .*dense:1: the line has too many values'
done
{ head -n 1 coz | tr -d '\n'; repeated $'\tx' 8000000; echo; tail -n +2 coz; } >dense
within 100 dense
check_status "a line of tabs needs little memory" 0
{ record startup "\"command\":[$(repeated '{},' 1200000)0]"; cat v1; } >dense
within 50 dense
check_matches "a lack of memory is called that" "$status $stderr" '^1 .*Cannot allocate memory'

# Many batches of lines, parsed side by side.
for _ in {1..400}; do cat clean.jsonl; done >long.jsonl
check "a long file keeps its order" cmp long.jsonl <(cozctl export --format v1 long.jsonl 2>/dev/null)
run cozctl report <(sed '9000s/{/[/' long.jsonl)
check_contains "and its damage is located" "$stderr" ':9000: not a JSON record'

finish
