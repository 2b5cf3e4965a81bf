#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# scripts/vm-device gives a guest disks and a network that take as long as they were told to.
# shellcheck disable=SC2016

. "$SRCDIR/selftests/tap.sh"

DEVICE=$SRCDIR/scripts/vm-device

run env -u COZ_DRIVERS "$DEVICE" network 1000
check_matches "it refuses to work outside a guest" "$status $stderr" '^1 .*only in a guest'

cat >measure <<'END'
set -e
# The microseconds that one direct read takes, and the shortest round trip.
read_time() {
	dd if=/dev/zero of="$1/file" bs=400k count=1 conv=fsync status=none
	dd if="$1/file" of=/dev/null bs=4k iflag=direct 2>&1 | awk 'END { print int($(NF - 3) * 1e4) }'
}
round_trip() {
	busybox ping -c 3 -i 0.05 192.0.2.2 | awk -F '[=/]' 'END { print int($4 * 1000) }'
}
echo "drivers_at_boot=$(grep -cE '^(null_blk|ext4|veth|sch_netem) ' /proc/modules)"
"$1" disk /run/slow 8000
"$1" disk /run/fast 4000
echo "slow=$(read_time /run/slow) fast=$(read_time /run/fast)"
"$1" network 8000
echo "long=$(round_trip)"
"$1" network 4000
echo "short=$(round_trip)"
echo "far=$("$1" far ip -brief -4 address show far | awk '{ print $3 }')"
"$1" disk /run/odd 2ms 2>refusal || true
"$1" remove
echo "left=$(ls /sys/block /sys/class/net | grep -cE '^(disk|nullb|near)')"
END

# figure NAME: what the guest printed for it.
figure() {
	grep -oP "\\b$1=\\K\\S+" <<<"$stdout"
}

# check_time WHAT NAME MICROSECONDS: the kernel's own work comes on top.
check_time() {
	check_between "$kernel: $1" "$(figure "$2")" "$3" $(($3 + 400))
}

kernel=${KERNEL:-6.12}
run "$SRCDIR/scripts/vm" --kernel "$kernel" --clock counted --timeout 120 --no-build \
	--no-module -- bash measure "$DEVICE"
check_status "$kernel: the devices are added and removed" 0
check_equal "$kernel: a guest boots without their drivers" "$(figure drivers_at_boot)" 0
check_time "a disk has its latency" slow 8000
check_time "a second disk has its own" fast 4000
check_time "the network has its round trip" long 8000
check_time "the round trip can be changed" short 4000
check_equal "$kernel: a command runs at the far end" "$(figure far)" 192.0.2.2/24
check_equal "$kernel: nothing is left" "$(figure left)" 0
check_contains "a time with a unit is refused" "$(<refusal)" "microseconds from 0 to 999999, not '2ms'"

finish
