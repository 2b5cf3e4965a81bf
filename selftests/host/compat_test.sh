#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Building against headers that lack what the module can't do without.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

cp -r "$SRCDIR"/{Kbuild,include,kmod} .
printf '#include <net/genetlink.h>\n#undef GENL_MCAST_CAP_SYS_ADMIN\n' >older.h
"$SRCDIR/scripts/setup" kernel-6.12
run env MAKEFLAGS= make -s M="$PWD" KCFLAGS="-include $PWD/older.h" kmod/uapi/netlink.o \
	-C "${XDG_CACHE_HOME:-$HOME/.cache}/coz/kernel-6.12/build"
check_matches "a kernel that can't restrict netlink stops the build" "$status $stderr" \
	'^2 .*Install Linux 6\.7'
check_equal "with no other error" "$(grep -c ' error: ' <<<"$stderr")" 1
finish
