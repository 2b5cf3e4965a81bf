#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cozctl query.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

profile /src/slow.c |
	sed "/\"throughput\"/a $(record latency \
		'"name":"served","arrivals":100,"departures":100,"outstanding":0,"flight_ns":250')" \
	>clean.jsonl

# answers NAME SQL ROWS
answers() {
	check_equal "$1" "$(cozctl query --csv "$2" clean.jsonl 2>/dev/null | tail -n +2)" "$3"
}

answers runs 'SELECT * FROM runs' 1,clean.jsonl,1,,12000,0,0,
answers experiments 'SELECT * FROM experiments WHERE id = 3' 3,1,/src/slow.c,7,,,0.5,700,5,,
answers "throughput joins them" 'SELECT sum(duration_ns) / sum(visits) FROM experiments
	JOIN throughput ON experiment = id WHERE line = 7' 7
answers latency 'SELECT * FROM latency LIMIT 1' 1,served,100,250,2.5
answers samples 'SELECT line, count FROM samples ORDER BY 1' $'3,300\n7,100'
check_equal shares "$(cozctl query --csv "SELECT target, critical_share FROM shares
	WHERE measure = 'throughput' AND rank <= 2" "$SRCDIR/selftests/fuzz/seeds/profile.path" |
	tail -n +2)" $'/src/a.c:7,0.8\n/src/a.c:4,0.19'
answers results "SELECT rank, line, verdict, slope, gain FROM results WHERE measure = 'throughput'" \
	$'1,7,worth optimising,0.6,0.3\n2,3,no effect,0.0,0.0'
while read -r column; do
	grep -qF "\`$column\`" "$SRCDIR/docs/query.md" || undocumented+=" $column"
done < <(cozctl query --csv 'SELECT c.name FROM sqlite_schema t, pragma_table_info(t.name) c' \
	clean.jsonl 2>/dev/null | tail -n +2)
check_equal "every column is documented" "${undocumented:-}" ""

run cozctl query 'SELECT file, count, NULL AS none FROM samples' clean.jsonl
check_equal "a table is aligned" "$stdout" \
	$'file         count  none\n/src/hot.c     300  NULL\n/src/slow.c    100  NULL'
check_equal "JSON is typed, and loses no column" \
	"$(cozctl query --json "SELECT 1 a, 0.5 a, 'x' b, NULL c" clean.jsonl 2>/dev/null | jq -c .)" \
	'[{"a":1,"a:2":0.5,"b":"x","c":null}]'

profile "=');DROP TABLE runs;--\\\",\\u001b" >odd.jsonl
run cozctl query --csv 'SELECT file FROM samples WHERE line = 7' odd.jsonl
check_equal "a name stays text in SQL, CSV and a spreadsheet" "$stdout" \
	$'file\n'"\"'=');DROP TABLE runs;--\"\",\\x1b\""

for sql in 'SELEKT 1' '' 'SELECT 1; SELECT 2' 'DELETE FROM runs' "ATTACH 'made' AS x" \
	"VACUUM INTO 'made'"; do
	run cozctl query "$sql" clean.jsonl
	check_matches "'$sql' is refused" "$status $stderr" '^2 .*the SQL is wrong.*sqlite_schema'
done
check "and no file is made" test ! -e made
run cozctl query 'SELECT abs(-9223372036854775807 - 1)' clean.jsonl
check_matches "a query that fails says so" "$status $stderr" '^1 .*integer overflow'

finish
