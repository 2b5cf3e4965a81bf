#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a release stored is read whole. A folder of fixtures/releases holds files that one release
# recorded and, as FILE.csv, that release's own answers to the queries in EXTENSION.sql. The
# compressed profiles are of programs whose true gains are known.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

# answers FILE QUERIES
answers() {
	local query

	while read -r query; do
		cozctl query --csv "$query" "$1" 2>/dev/null
	done <"$2"
}

# reports_every_point FILE
# shellcheck disable=SC2317
reports_every_point() {
	diff <(jq -rs 'map(select(.event == "throughput").name) | unique[]' "$1") \
		<(cozctl report --json "$1" | jq -r '.points | map(.name) | sort[]')
}

# histograms FILE: the tables leave them out.
histograms() {
	jq -c '.histogram // empty' "$1"
}

# gain_in NAME FILE:LINE: in percent, by that compressed profile.
gain_in() {
	gzip -dc "$SRCDIR/selftests/fixtures/releases/$1.jsonl.gz" >unpacked.jsonl
	cozctl report --json unpacked.jsonl | jq --arg line "/$2" \
		'first(.results[] | select("\(.file):\(.line)" | endswith($line))).gain * 100'
}

for file in "$SRCDIR"/selftests/fixtures/releases/*/*.{jsonl,pftrace}; do
	name=${file#*/releases/} queries=${file%/*}/${file##*.}.sql
	check "$name has all that it had" diff <(answers "$file" "$queries") "$file.csv"
	[[ $file == *.jsonl ]] || continue
	check "$name is reported" reports_every_point "$file"
	rm -f copy.jsonl page.html
	check "$name makes a page" cozctl report --html page.html "$file"
	cozctl export --format v1 -o copy.jsonl "$file" 2>/dev/null
	check "$name is exported whole" diff \
		<(answers copy.jsonl "$queries"; histograms copy.jsonl) <(cat "$file.csv"; histograms "$file")
done

# The case qsort of bench/targets. Really halving the line gained 34.9.
check_between "0.1.0: a caller is not scaled down to its own samples" \
	"$(gain_in 0.1.0/qsort callers.c:25)" 33.4 36.4

# programs/phased.c. Its short phases had few experiments, and the release's intervals were ± 3.3.
check_between "0.1.0: a line that always ran gains its 25" \
	"$(gain_in 0.1.0/phases phased.c:34)" 23.5 26.5
for phase in first:18 last:28; do
	check_between "0.1.0: a line of the ${phase%:*} third is scaled to its 8.3" \
		"$(gain_in 0.1.0/phases "phased.c:${phase#*:}")" 5 11.6
done

finish
