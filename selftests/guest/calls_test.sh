#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# --latency FUNCTION, however the function leaves.

# shellcheck source=selftests/guest/calls.sh
. "$SRCDIR/selftests/guest/calls.sh"

# check_mean NAME FUNCTION MS: probes and unwinding add a little.
check_mean() {
	check_between "$1" "$(mean_ms "$2")" "$(($3 - 1)).85" "$3.4"
}

# per_round FUNCTION
per_round() {
	jq -n "$(sum_of "$1" departures) / $(sum_of tail_caller departures)"
}

start_ticker calls-pie
time_calls thrower catcher jumper nested tail_caller switcher leaver embedder
check_complete "functions are timed with no end named" calls.jsonl
check_mean "calls that throw are left out" thrower 1
check_mean "so are those that leave by longjmp" jumper 2
check_between "and they are no visits" "$(per_round jumper)" 0.42 0.58
check_matches "a warning says so" "$stderr" "calls of thrower never returned, as after an exception"
check_equal "of those two alone" "$(grep -c 'never returned' <<<"$stderr")" 2
check_equal "and it is no drift" "$(grep -c drift <<<"$stderr")" 0
check_between "a call that catches is timed" "$(mean_ms catcher)" 2.7 3.6
check_mean "each recursive call has its own time" nested 2
check_between "and is counted" "$(per_round nested)" 2.8 3.2
check_mean "a tail call is part of the call" tail_caller 3
check_between "other calls of that function are not" "$(per_round leaver)" 0.9 1.1
check_mean "a switch is no tail call" switcher 2
check_mean "a jump into a library ends the call" leaver 1
check_equal "with a warning" "$(grep -o '[a-z_]* may end with a jump' <<<"$stderr")" \
	"leaver may end with a jump"
check_between "the program has come to no harm" "$(tocks_in 0.5)" 20 40

run cozctl attach -d 5 -o gain.jsonl --latency tail_caller --fixed-function shared_tail \
	--speedups 0,50 "$target"
check_between "half of two thirds of a call is a gain of a third" "$(cozctl report --json gain.jsonl |
	jq '.results[] | select(.measure == "latency").gain')" 0.27 0.39

time_calls melted
check_refused "a function that is always inlined is refused" "always inlined" BEGIN,END
time_calls looper
check_refused "so is one that starts with a loop" "its own first instruction"
time_calls misleader
check_refused "one whose instructions are uncertain" "can't be decoded"
time_calls fail
check_refused "and one that never returns" "never returns"

start_ticker calls-nopie
time_calls switcher
check_mean "a table of addresses is no tail call either" switcher 2

finish
