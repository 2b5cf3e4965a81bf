#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a release stored is read whole. A folder of fixtures/releases holds files that one release
# recorded and, as FILE.csv, that release's own answers to the queries in EXTENSION.sql.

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

finish
