#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Sets a prediction about redis against the truth. One line of the slowed build does its work twice,
# so halving that line's time gives the original build. Run it as: scripts/bench real

set -euo pipefail
shopt -s inherit_errexit

BUILDS=$(dirname "$0")/redis-slowed
TOOLS=$(dirname "$0")/../redis
PORT=16379
MEMBERS=300
# Several clients fall into batches, whose pattern sets the rate and differs from start to start.
CLIENTS=(1 8)
RANKING_SECONDS=20
PROFILE_SECONDS=2
TIMING_SECONDS=1

rounds=4
running=()

usage() {
	cat <<-END
	Usage: scripts/bench real [--rounds N]

	Profiles a redis in which one line was slowed, predicts the gain from halving that line,
	and measures it against the original redis. A round takes about 12 s; N is 2 to 999, by
	default $rounds. The server listens on 127.0.0.1:$PORT.
	END
}

die() {
	echo "real: $*" >&2
	exit 1
}

stop_redis() {
	[ ${#running[@]} -gt 0 ] || return 0
	{ kill -KILL "${running[@]}"; wait "${running[@]}"; } 2>/dev/null || true
	running=()
}

ask() {
	"$TOOLS/redis-cli" -h 127.0.0.1 -p "$PORT" "$@"
}

# start_redis BUILD: sets $server, once clients are reading a sorted set from it in a closed loop.
start_redis() {
	: >"$scratch/log"
	# Where a process lands, in memory and among the CPUs, would differ from start to start.
	setarch -R taskset -c 1 "$BUILDS/$1/redis-server" --bind 127.0.0.1 --port "$PORT" \
		--save '' --dir "$scratch" >>"$scratch/log" &
	server=$!
	running=("$server")
	until [[ $(<"$scratch/log") == *'Ready to accept'* ]]; do
		kill -0 "$server" 2>/dev/null || die "redis did not start: $(<"$scratch/log")"
		sleep 0.1
	done
	ask zadd scores "${scores[@]}" >/dev/null
	setarch -R taskset -c 0 "$TOOLS/redis-benchmark" -h 127.0.0.1 -p "$PORT" -q \
		-c "$clients" -n 10000000 zrange scores 0 -1 withscores &>/dev/null &
	running=($! "$server")
	sleep 0.5
}

# Prints the server's clock in microseconds, and the commands that it has processed.
read_counters() {
	ask info server stats | awk -F: '
		$1 == "server_time_usec" { now = $2 }
		$1 == "total_commands_processed" { count = $2 }
		END { printf "%.0f %.0f\n", now, count }'
}

# Prints the microseconds that a request takes.
time_requests() {
	local first last

	first=$(read_counters)
	sleep "$TIMING_SECONDS"
	last=$(read_counters)
	awk '{ print ($3 - $1) / ($4 - $2) }' <<<"$first $last"
}

# profile FILE OPTION...
profile() {
	cozctl attach "$server" -p processCommand -o "$@" 2>"$scratch/agent" ||
		die "cozctl failed: $(<"$scratch/agent")"
}

rank_lines() {
	start_redis slowed
	profile "$scratch/ranking.jsonl" -d "$RANKING_SECONDS"
	stop_redis
}

# run_round BUILD BUILD: each gets a new server, and its time goes in a file named for it.
run_round() {
	local build

	for build; do
		start_redis "$build"
		time_requests >>"$scratch/$build"
		[ "$build" = original ] || profile "$scratch/fixed.jsonl" -d "$PROFILE_SECONDS" \
			--fixed-line "$line" --fixed-speedup 50
		stop_redis
	done
}

# Prints the mean of the rounds' gains in percent, and the ends of its 95% interval.
measured_gain() {
	paste "$scratch/original" "$scratch/slowed" | awk '
		{ gain = 100 * (1 - $1 / $2); sum += gain; squares += gain * gain }
		END {
			# The 97.5% point of the t distribution: a table, then its expansion.
			split("12.706 4.303 3.182 2.776", table)
			n = NR - 1
			t = n in table ? table[n] : 1.96 + 2.372 / n + 2.823 / n^2 + 2.556 / n^3
			mean = sum / NR
			margin = t * sqrt((squares / NR - mean * mean) / n)
			print mean, mean - margin, mean + margin
		}'
}

# predicted_gain PROFILE: prints the same three figures for the line, and its rank.
predicted_gain() {
	cozctl report --json "$1" | jq -er --arg line "/$line" '
		.results | to_entries[] | select(.value | "/\(.file):\(.line)" | endswith($line)) |
		"\(.value |
			"\(.gain * 100) \(.gain_low * 100) \(.gain_high * 100)") \(.key + 1)"' ||
		die "the profile does not rank $line"
}

print_results() {
	local measured ranked fixed

	measured=$(measured_gain)
	ranked=$(predicted_gain "$scratch/ranking.jsonl")
	fixed=$(predicted_gain "$scratch/fixed.jsonl")
	echo "With $clients in flight and no line named, the profile ranks it number ${ranked##* }."
	echo
	echo "| Gain from halving the line | % | 95% interval | Error |"
	echo "|---|--:|--:|--:|"
	awk -F'\t' '{
		split($2, gain, " ")
		if (NR == 1)
			truth = gain[1]
		error = NR == 1 ? "" : sprintf("%+.1f", gain[1] - truth)
		printf "| %s | %.1f | %.1f to %.1f | %s |\n", $1, gain[1], gain[2], gain[3], error
	}' <<-END
	measured, $rounds rounds	$measured
	the report, after $RANKING_SECONDS s with default options	$ranked
	the report, after $((rounds * PROFILE_SECONDS)) s on this line at 50%	$fixed
	END
}

if [ "${1:-}" = --help ]; then
	usage
	exit
elif [[ $* =~ ^--rounds[\ =]([2-9]|[1-9][0-9]{1,2})$ ]]; then
	rounds=${BASH_REMATCH[1]}
elif [ $# -gt 0 ]; then
	usage >&2
	exit 2
fi

line=$(<"$BUILDS/line")
mapfile -t scores < <(seq "$MEMBERS" | awk '{ printf "%.17g\nmember%d\n", sqrt($1 + 0.5), $1 }')
scratch=$(mktemp -d)
trap 'stop_redis; rm -r "$scratch"' EXIT

echo "redis serving ZRANGE WITHSCORES, with $line doing its work twice. Halving that line"
echo "gives the original build."
for clients in "${CLIENTS[@]}"; do
	rm -f "$scratch"/*
	rank_lines
	for ((round = 0; round < rounds; round++)); do
		if ((round % 2)); then run_round slowed original; else run_round original slowed; fi
	done
	echo
	print_results
done
