# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
#
# What the benchmarks of real programs' critical paths share. They provide the folder $scratch.

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# record NAME ARGUMENT...: attaches, and leaves NAME.jsonl and its report NAME.json in $scratch.
# A copy of the profile stays in the current directory, for whoever wants to know more.
record() {
	cozctl attach -o "$scratch/$1.jsonl" "${@:2}" 2>"$scratch/agent" ||
		die "cozctl failed: $(<"$scratch/agent")"
	cp "$scratch/$1.jsonl" "${0##*/}-$1.jsonl"
	# Status 1 means that nothing could be ranked, which is a result too.
	cozctl report --json "$scratch/$1.jsonl" >"$scratch/$1.json" || [ $? -eq 1 ]
}

# ask_report NAME FILTER [JQ_OPTION...]: the filter may use percent, and $path for the first path.
ask_report() {
	jq -r "${@:3}" 'def percent: if . then . * 1000 | round / 10 else "-" end;
		.paths[0] as $path | '"$2" "$scratch/$1.json"
}

# print_overview NAME: the leading rows, and the parts of the path.
print_overview() {
	echo '| Rank | Target | Gain, % | 95% interval | Verdict | Share of the path, % |'
	echo '|--:|---|--:|--:|---|--:|'
	ask_report "$1" '.results[:5] | to_entries[] | (.key + 1) as $rank | .value |
		"| \($rank) | `\(.target)` | \(.gain | percent) | \(.gain_low | percent) to " +
		"\(.gain_high | percent) | \(.verdict) | \(.critical_share | percent) |"'
	echo
	ask_report "$1" '$path.parts // {} | to_entries | sort_by(-.value) |
		map("\(.key) \(.value | percent)%") | "The path: \(join(", "))."'
	echo
}

# print_verdict QUESTION ANSWER COMMAND...: the target is met if COMMAND succeeds.
print_verdict() {
	local verdict=missed

	! "${@:3}" || verdict=met
	echo "- $1: $2 ($verdict)"
}
