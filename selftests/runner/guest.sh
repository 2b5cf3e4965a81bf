# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# Running tests in a guest, one after another in the same boot.

END_MARK='@@ end of test, status'
# A test's limit is in the guest's time. The host allows this much more, for a guest that is slower
# than real time, and to boot or to scan for leaks.
GUEST_GRACE=900

# run_inside_guest [PROGRAM SECONDS]...: the guest's half. Each test starts with a newly loaded
# module, and must leave it removable.
run_inside_guest() {
	local status

	while [ $# -gt 0 ]; do
		status=0
		[ -d /sys/module/coz ] || busybox insmod "$COZ_MODULE"
		execute "$1" "$2" /run || status=$?
		[ ! -d /sys/module/coz ] || remove_module
		printf '\n%s %d\n' "$END_MARK" "$status"
		shift 2
	done
}

# Processes that were just killed may take a moment to close the device.
remove_module() {
	for _ in {1..50}; do
		! busybox rmmod coz 2>/dev/null || return 0
		sleep 0.1
	done
	rmmod coz 2>&1
}

# read_result TEST LOG: copies one test's output from the guest, and prints its exit status.
read_result() {
	local line deadline=$((SECONDS + $(time_limit "$1") + GUEST_GRACE))

	while [ "$SECONDS" -lt "$deadline" ] && IFS= read -r -t $((deadline - SECONDS)) line; do
		if [[ $line == "$END_MARK "* ]]; then
			echo "${line##* }"
			return
		fi
		printf '%s\n' "$line" >&3
	done 3>"$2"
	echo silent
}

# boot LABEL VM_OPTION...: runs the tests in $queue, taking each off it, until the guest ends or fails.
boot() {
	local name log status start vm vm_status=0 label=$1
	local vm_log=$LOGS/$label-boot-${queue[0]//\//-}.log plan=()

	for name in "${queue[@]}"; do
		plan+=("$(program_of "$name")" "$(time_limit "$name")")
	done
	exec 4< <(cd "$LOGS" && exec "$SRCDIR/scripts/vm" --no-build --timeout 86400 "${@:2}" \
		-- env SEED="${SEED:-}" ROUNDS="${ROUNDS:-}" \
		"$SRCDIR/selftests/run" --inside-guest "${plan[@]}" </dev/null 2>"$vm_log")
	vm=$! running=$!
	while [ ${#queue[@]} -gt 0 ] && [ "${status:-}" != silent ]; do
		name=${queue[0]} queue=("${queue[@]:1}")
		log=$LOGS/$label-${name//\//-}.log start=$SECONDS
		status=$(read_result "$name" "$log" <&4)
		if [ "$status" = silent ]; then
			end_guest "$vm" 3 >>"$log" || true
			cat "$vm_log" >>"$log"
		fi
		record "$name [$label]" "$log" "$status" $((SECONDS - start))
	done
	[ "$status" = silent ] || end_guest "$vm" "$GUEST_GRACE" >/dev/null || vm_status=$?
	exec 4<&-
	running=
	if [ "$vm_status" -ne 0 ]; then
		echo "FAIL the $label guest ended with status $vm_status"
		record_failure "the $label guest" "$vm_log" 1
	fi
}

# end_guest PID SECONDS: waits that long for scripts/vm to end, then makes it time out.
end_guest() {
	timeout --foreground "$2" cat <&4 || kill -ALRM "$1" 2>/dev/null || true
	cat <&4
	wait "$1"
}

# run_in_guest KERNEL CPUS CLOCK TEST...: one boot, and one more after each test that brings the
# guest down.
run_in_guest() {
	local label=$1 queue=("${@:4}") speed=()

	[ "$2" -eq 2 ] || label+=-$2cpus
	[ "$3" = counted ] || label+=-$3
	# Any slower, and sanitized samples would take most of a CPU.
	[ "$1 $3" != "debug counted" ] || speed=(--mips 1000)
	"$SRCDIR/scripts/setup" "kernel-$1" jq
	PATH=$CACHE/jq/usr/bin:$PATH
	build_module "$1"
	while [ ${#queue[@]} -gt 0 ]; do
		boot "$label" --kernel "$1" --cpus "$2" --clock "$3" "${speed[@]}" \
			--append "$(boot_arguments "${queue[0]}")"
	done
}
