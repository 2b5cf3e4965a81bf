#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# cozctl doctor, on a sound machine and with each thing broken in turn.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# check_finding NAME STATUS REGEX COMMAND...
check_finding() {
	run "${@:4}"
	check_matches "$1" "$status $stdout" "^$2 .*$3"
}

# doctor_with FILE CONTENT: in a mount namespace where the file holds that printf format.
# shellcheck disable=SC2317
doctor_with() {
	local folder=${1%/*}

	while ! [ -d "$folder" ]; do folder=${folder%/*}; done
	# shellcheck disable=SC2016
	unshare -m sh -ec 'mount -t tmpfs none "$1"; mkdir -p "${2%/*}"; printf "$3" >"$2"
		exec cozctl doctor' sh "$folder" "$1" "$2"
}

# object PROGRAM JQ_FILTER: of that binary in the last run's JSON.
object() {
	jq -r --arg path "$PROGRAMS/$1" ".processes[0].objects[] | select(.path == \$path) | $2" \
		<<<"$stdout"
}

run cozctl doctor --json
check_equal "a sound machine passes each check" \
	"$status $(jq -r '[.checks[] | "\(.check)=\(.result)"] | join(" ")' <<<"$stdout")" \
	"0 module=ok privileges=ok kernel=ok lockdown=ok perf=ok"

start_ticker ticker
run cozctl doctor --json "$target"
check_equal "a program's symbols, lines and unwind rows are found" \
	"$(object ticker '[.symbols > 3, .source_files > 1, .unwind_rows > 3, .notes == []] | all')" true
check_finding "the table lists libraries too" 0 'UNWIND ROWS.*libc\.so' cozctl doctor "$target"
start_ticker ticker-stripped
run cozctl doctor --json "$target"
check_matches "a stripped program has no lines, and a remedy" \
	"$(object ticker-stripped '"\(.source_files) \(.notes[0])"')" '^0 .*--debug-dir'
check_finding "a missing process fails" 1 'no such process' cozctl doctor 2147483647
check_finding "and a kernel thread" 1 'kernel thread' cozctl doctor 2

cp "$BUILD/cozctl" .
check_finding "a user is told to use sudo" 1 'ok +module.*failed +privileges.*sudo cozctl' \
	setpriv --reuid 65534 ./cozctl doctor
check_finding "a user namespace's root too" 1 'failed +privileges.*user namespace' \
	unshare -r ./cozctl doctor
check_finding "another network namespace is named" 1 'failed +module.*nsenter' \
	unshare -n cozctl doctor
check_finding "and a missing device" 1 'failed +module.*devtmpfs' doctor_with /dev/other ''
check_finding "another version is a warning" 0 'warning +module +version 0\.0\.1 .*rmmod' \
	doctor_with /sys/module/coz/version '0.0.1\n'

rate=$(sysctl -n kernel.perf_event_max_sample_rate)
sysctl -q kernel.perf_event_max_sample_rate=500
check_finding "a low sample rate is no fault" 0 'ok +perf' cozctl doctor
sysctl -q kernel.perf_event_max_sample_rate="$rate"

options='CONFIG_MODULES=y\r\nCONFIG_PERF_EVENTS=y\nCONFIG_HIGH_RES_TIMERS=y\nCONFIG_TRACEPOINTS=y\n'
options+='CONFIG_KPROBES=y\n\nCONFIG_INET=y\nCONFIG_SMP=y\n'
config=/boot/config-$(uname -r)
check_finding "the options are read" 0 'ok +kernel' doctor_with "$config" "${options}CONFIG_UPROBES=y"
check_finding "each wrong one is named" 1 'lacks CONFIG_UPROBES.*has CONFIG_PREEMPT_RT' \
	doctor_with "$config" "$options# CONFIG_UPROBES is not set\nCONFIG_PREEMPT_RT=y\n"

rmmod coz
secure_boot=/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c
check_finding "a missing module fails" 1 'failed +module +it is neither.*insmod' cozctl doctor
check_finding "Secure Boot is noticed" 1 'warning +lockdown +Secure Boot.*mokutil' \
	doctor_with "$secure_boot" '\6\0\0\0\1'
check_finding "but not when it is off" 1 'ok +lockdown' doctor_with "$secure_boot" '\6\0\0\0\0'
finish
