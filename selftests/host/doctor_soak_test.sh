#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What spoils a guest for other tests: a module of another ABI, lockdown, and disabled modules.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

mkdir other
cp -r "$SRCDIR"/{Kbuild,include,kmod} other
sed -i -E 's/^(#define COZ_ABI_VERSION\s+).*/\199/' other/include/coz_abi.h
"$SRCDIR/scripts/setup" kernel-6.12
check "a module of ABI 99 is built" env MAKEFLAGS= make -s -j"$(nproc)" M="$PWD/other" \
	-C "${XDG_CACHE_HOME:-$HOME/.cache}/coz/kernel-6.12/build"

# shellcheck disable=SC2016
run "$SRCDIR/scripts/vm" --no-build --no-module --timeout 200 -- bash -c '
	insmod other/coz.ko
	cozctl doctor >abi-doctor
	cozctl status 2>abi-status
	cozctl attach -p main -d 1 $$ 2>abi-attach
	rmmod coz
	mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	cozctl doctor >lockdown
	insmod "$COZ_MODULE" 2>insmod
	sysctl -q kernel.modules_disabled=1
	cozctl doctor >disabled'
check_status "the last doctor fails" 1
for command in doctor status attach; do
	check_matches "$command gives both ABI versions, and the fix" "$(<"abi-$command")" \
		'ABI version 99, but this cozctl needs version [0-9]+.*rmmod'
done
check "lockdown is noticed" grep -qE '^warning +lockdown +the kernel is locked down' lockdown
check "and does refuse the module" test -s insmod
check "disabled modules are noticed" grep -qE '^failed +lockdown +kernel.modules_disabled' disabled
finish
