# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Running one test, and judging its output. Each verdict is a line of the file $totals.

# program_of TEST: unit tests are built apart, with sanitizers.
program_of() {
	if [ -e "$TESTS/$1.sh" ]; then
		echo "$TESTS/$1.sh"
	elif [[ $1 == unit/* ]]; then
		echo "$BUILD/sanitized/$1"
	else
		echo "$BUILD/$1"
	fi
}

source_of() {
	if [ -e "$TESTS/$1.sh" ]; then echo "$TESTS/$1.sh"; else echo "$TESTS/$1.c"; fi
}

# A test may set its own limit with a comment that says `timeout: SECONDS`.
time_limit() {
	local limit default=240

	[[ ! $1 =~ _(slow|debug|soak)_test$ ]] || default=900
	[ -z "${ROUNDS:-}" ] || default=7200
	limit=$(sed -nE 's,^(#|/\*| \*) timeout: ([0-9]+).*,\2,p;T;q' "$(source_of "$1")")
	echo "${limit:-$default}"
}

# A guest's test may ask for kernel arguments, with a comment that says `boot: WORDS`.
boot_arguments() {
	sed -nE 's,^(#| \*) boot: (.*),\2,p;T;q' "$(source_of "$1")"
}

# execute PROGRAM SECONDS SCRATCH_PARENT: runs it in a new folder, then ends what it left running.
# Starting a program takes a second in the debug guest, and a static one much less: hence busybox.
execute() {
	local program=("$1") scratch=$3/coz-test.$SRANDOM status=0

	[[ $1 != *.sh ]] || program=(bash "$1")
	busybox mkdir -m 755 "$scratch" || return
	# timeout leads a process group of its own.
	(cd "$scratch" && exec timeout -v -k 5 "$2" "${program[@]}") </dev/null 2>&1 &
	running=-$!
	wait $! || status=$?
	kill -KILL -- "$running" 2>/dev/null || true
	running=
	busybox rm -rf "$scratch"
	return "$status"
}

# tally LOG STATUS: prints the passes, the failures, and what is wrong besides failed checks.
tally() {
	awk -v status="$2" '
	/^ok( |$)/ { if (tolower($0) ~ /# *(skip|todo|xfail)/) skipped++; else good++ }
	/^not ok( |$)/ { bad++ }
	/^1\.\.[0-9]+/ { plan = substr($1, 4) + 0 }
	END {
		ran = good + bad + skipped
		if (status == "silent") fault = "the guest did not report"
		else if (status == 124) fault = "timed out"
		else if (status != 0 && !bad) fault = "exit status " status
		else if (!plan) fault = "no plan"
		else if (ran != plan) fault = ran " results of " plan " planned"
		print good + 0, bad + skipped + (fault != ""),
			fault ? fault : skipped ? "skipped" : ""
	}' "$1"
}

# record_failure LABEL LOG COUNT: prints what the log says of it.
record_failure() {
	echo "0 $3 $1" >>"$totals"
	sed '/^ok /d; s/^/    /' "$2" | tail -n 300
	echo "    (whole log: $2)"
}

# record LABEL LOG STATUS SECONDS: prints all at once, since other tests are running.
record() {
	local good bad fault verdict=ok details=''

	read -r good bad fault < <(tally "$2" "$3")
	echo "$good 0" >>"$totals"
	[ "$bad" -eq 0 ] || verdict=FAIL details=$'\n'$(record_failure "$1" "$2" "$bad")
	printf '%-4s %-48s %3d/%-3d %4d s%s\n' "$verdict" "$1" "$good" $((good + bad)) "$4" \
		"${fault:+  $fault}$details"
}

run_on_host() {
	local log=$LOGS/${1//\//-}.log status=0 start=$SECONDS

	execute "$(program_of "$1")" "$(time_limit "$1")" "${TMPDIR:-/tmp}" >"$log" || status=$?
	record "$1" "$log" "$status" $((SECONDS - start))
}
