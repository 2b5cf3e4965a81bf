#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cozctl report, on lines of the same name in several binaries.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

record() {
	printf '{"schema":"coz.profile/v1","event":"%s",%s}\n' "$1" "$2"
}

# experiment BINARY_KEYS SPEEDUP DURATION
experiment() {
	record experiment "\"selected\":{\"file\":\"main.c\",\"line\":10$1},$(
		printf '"virtual_speedup":%s,"duration_ns":%s,"selected_samples":5' "$2" "$3")"
	record throughput '"name":"served","delta":100'
}

# profile BINARY_KEYS...: main.c:10 gains 40% in the first, and 5 points less in each next one.
profile() {
	local keys duration

	record startup '"timestamp_ns":1'
	for _ in 1 2 3 4; do
		duration=550
		for keys; do
			experiment "$keys" 0 1000
			experiment "$keys" 0.5 $((duration += 50))
		done
	done
	record runtime '"duration_ns":50000'
}

profile ',"object":"/bin/proxy\u001b","build_id":"aa"' ',"object":"/a/db","build_id":"bb"' \
	',"object":"/b/db","build_id":"bb"' ',"object":"/app","build_id":"0123456789"' \
	',"object":"/app","checksum":"89abcdef"' '' >several.jsonl
run cozctl report several.jsonl
check_matches "the table has a column of programs" "$stdout" 'rank  line +program +gain'
check_matches "a base name will do, made safe" "$stdout" $' 1  main.c:10  proxy[^\e ]+ +\\+40.0%'
check_matches "a shared base name gives way to paths" "$stdout" \
	' 2  main.c:10  /a/db +\+35.0%.* 3  main.c:10  /b/db +\+30.0%'
check_matches "a shared path gets its build" "$stdout" \
	' 4  main.c:10  app@01234567 +\+25.0%.* 5  main.c:10  app@89abcdef +\+20.0%'
check_matches "a line without a binary stands alone" "$stdout" ' 6  main.c:10  - +\+15.0%'
check_equal "the JSON has what the profile has" "$(cozctl report --json several.jsonl |
	jq -c '.results[3:] | map([.object, .build_id, .checksum])')" \
	'[["/app","0123456789",null],["/app",null,"89abcdef"],[null,null,null]]'

profile ',"object":"/app","build_id":"aa"' >one.jsonl
run cozctl report one.jsonl
check_matches "one binary needs no column" "$stdout" 'rank  line +gain'

profile ',"object":7' >damaged.jsonl
run cozctl report damaged.jsonl
check_contains "a binary must be text" "$stderr" 'damaged.jsonl:2: "object" must be a string'

finish
