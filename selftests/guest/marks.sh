# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016 # the variables are jq's
#
# What the tests of programs/marked.c share.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# figure JQ_FILTER: of profile.jsonl, from the first experiment that counted all its points.
figure() {
	jq -s 'def total($event; $name; f):
			map(select(.event == $event and .name == $name) | f) | add;
		def visits($name): total("throughput"; $name; .delta);
		reduce .[] as $record ([]; if $record.event == "experiment" then . + [[$record]]
			elif length > 0 then .[-1] += [$record] else . end) |
		until(length == 0 or (.[0] | any(.name == "batch") and any(.name == "item") and
			any(.event == "latency")); .[1:]) | add | '"$1" profile.jsonl
}

# check_marks NAME BATCH: the last `run` counted the marks in the program's own proportions.
check_marks() {
	check_complete "$1: there is a profile" profile.jsonl
	check_equal "$1: the points have their names" "$(distinct profile.jsonl throughput .name)" \
		"batch item request"
	check_between "$1: a batch has $2 items" \
		"$(figure "visits(\"item\") / visits(\"batch\") / $2")" 0.97 1.03
	check_between "$1: an item has one request" \
		"$(figure 'total("latency"; "request"; .arrivals) / visits("item")')" 0.97 1.03
	check_equal "$1: no request is left in flight" \
		"$(figure 'map(select(.event == "latency") | .outstanding) | min')" 0
}

# check_flight NAME: for requests that are long beside a trap.
check_flight() {
	check_between "$1: a request is in flight for about half of the time" \
		"$(figure 'total("latency"; "request"; .flight_ns) /
			total("experiment"; null; .duration_ns)')" 0.45 0.55
}

# check_starts OUTPUT COMMAND...: started by one script under `run`, each succeeds and prints just that.
check_starts() {
	local expected=$1 command index=0

	shift
	run cozctl run -o other.jsonl -- sh -c 'index=0; for command; do
		{ eval "$command"; echo "status $?"; } >output.$((index += 1)) 2>&1; done' sh "$@"
	for command; do
		index=$((index + 1))
		check_equal "${expected:-silent}: $command" "$(<"output.$index")" \
			"${expected:+$expected$'\n'}status 0"
	done
}
