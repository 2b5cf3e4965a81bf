#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Services in Go, Java, Node and Python, against the truth. Run it as: scripts/bench runtimes
# shellcheck disable=SC2016

set -euo pipefail
shopt -s inherit_errexit

HERE=$(dirname "$(readlink -f "$0")")
BUILD=$(realpath "$(dirname "$0")/..")
# shellcheck source=selftests/bench/unguided.sh
. "$HERE/../unguided.sh"
# shellcheck source=selftests/bench/runtimes/services.sh
. "$HERE/services.sh"

SERVICE_ROWS=(go go-stripped java java-plain node python mixed)
SHAPES=(turns pipeline pipeline-other mutex outside-mutex fan-out)
GOROUTINE_ROWS=("${SHAPES[@]}" "${SHAPES[@]/%/-fine}")
MAX_ERROR=3
seconds=20
rounds=10
options=()

usage() {
	cat <<-END
	Usage: scripts/bench runtimes [--seconds N] [--rounds N] [--shared] [ROW...] [-- COZCTL_OPTION...]

	Each row profiles a program, unguided, and times it with its function price really halved.
	The program has all CPUs but the last.

	  ${SERVICE_ROWS[*]}
	      HTTP services under wrk. java-plain has no flags.
	      mixed is nginx, the Node service and redis, in one cgroup.
	  ${SHAPES[*]}
	      goroutines that hand work over by channels, a mutex and a wait group, every 0.1 to 1 ms.
	      With -fine after the name they do so ten times as often.

	  --seconds N   the length of each profile ($seconds). With 0, only the truth is timed.
	  --rounds N    how often price is halved for the truth ($rounds); at least 2.
	  --shared      the program and wrk both run on all CPUs.

	The profiles are kept in \$BUILD/bench, as runtimes-ROW.jsonl.
	END
}

# true_gain FASTER USUAL COMMAND: prints the gain and two standard errors, in percent. COMMAND prints
# the rate for either argument. Each faster span lies between two usual ones, so drift cancels out.
true_gain() {
	local round before faster after

	after=$("$3" "$2")
	for ((round = 0; round < rounds; round++)); do
		before=$after
		faster=$("$3" "$1")
		after=$("$3" "$2")
		echo "$before $faster $after"
	done | awk -v rounds="$rounds" '
		{ gain = 100 * (1 - ($1 + $3) / 2 / $2); sum += gain; squares += gain * gain }
		END {
			if (NR < rounds)
				exit 1
			variance = (squares - sum * sum / NR) / (NR - 1)
			printf "%.1f %.1f\n", sum / NR, (variance > 0 ? 2 * sqrt(variance / NR) : 0)
		}'
}

time_service() {
	service_rate "$1" 1
}

time_goroutines() {
	goroutines_rate "$1" 500
}

# Each of these starts a row's program, and sets $truth and $slope. It leaves the program at work.
prepare_service() {
	start_service "$1"
	service_rate half 1 >/dev/null
	service_rate full "$warm_seconds" >/dev/null
	truth=$(true_gain half full time_service)
	slope=$(awk '{ print 2 * $1 }' <<<"$truth")
	start_load
}

prepare_goroutines() {
	start_goroutines "$1"
	truth=$(true_gain 50 0 time_goroutines)
	slope=$(true_gain 20 0 time_goroutines | awk '{ print 5 * $1 }')
}

# print_row ROW: from its report.
print_row() {
	ask_report "$1" "$(<"$HERE/row.jq")" --arg row "$1" --argjson truth "${truth% *}" \
		--arg margin "${truth#* }" --argjson slope "$slope" --argjson max_error "$MAX_ERROR"
}

run_row() {
	if [[ " ${SERVICE_ROWS[*]} " == *" $1 "* ]]; then
		prepare_service "$1"
	else
		prepare_goroutines "$1"
	fi
	if [ "$seconds" -eq 0 ]; then
		echo "| $1 | | ${truth/ / ± } | | | $slope | | |"
	else
		record "$1" "${members[@]}" -p "$point" -d "$seconds" "${options[@]}"
	fi
	stop_all
	[ "$seconds" -eq 0 ] || print_row "$1"
}

rows=()
while [ $# -gt 0 ]; do
	case $1 in
	--help) usage; exit ;;
	--seconds) seconds=${2:-}; shift ;;
	--rounds) rounds=${2:-}; shift ;;
	--shared) share_cpus ;;
	--) options=("${@:2}"); break ;;
	*)
		[[ " ${SERVICE_ROWS[*]} ${GOROUTINE_ROWS[*]} " == *" $1 "* ]] ||
			die "there is no row '$1'. See scripts/bench runtimes --help."
		rows+=("$1")
		;;
	esac
	[ $# -eq 0 ] || shift
done
[[ $seconds =~ ^(0|[1-9][0-9]*)$ ]] || die "--seconds takes a whole number, not '$seconds'."
[[ $rounds =~ ^([2-9]|[1-9][0-9]+)$ ]] || die "--rounds takes a number from 2 up, not '$rounds'."
[ ${#rows[@]} -gt 0 ] || rows=("${SERVICE_ROWS[@]}" "${GOROUTINE_ROWS[@]}")

scratch=$(mktemp -d -p /run)
trap 'stop_all; rm -r "$scratch"' EXIT

echo '| Row | Ranked first | True gain of `price` | The report | Its error | True slope |' \
	'Share of the path | Target |'
echo '|---|---|--:|--:|--:|--:|--:|---|'
for row in "${rows[@]}"; do
	run_row "$row"
done
