# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the scripts share: where things are, and how they speak.

SRCDIR=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$(realpath -m "${BUILD:-$SRCDIR/build}")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/coz
KERNELS=(6.1 6.12 7.3 debug)
failure_status=1
export COZ_WERROR=1

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit "$failure_status"
}

# require_choice WHAT VALUE CHOICE...
require_choice() {
	[[ $2 != *' '* && " ${*:3} " == *" $2 "* ]] ||
		die "there is no $1 '$2'. Choose one of: ${*:3}"
}

# build TARGET...: runs make, one at a time per build folder, and is silent unless it fails.
build() {
	local output

	mkdir -p "$BUILD"
	output=$(MAKEFLAGS='' flock "$BUILD" \
		make -s -j"$(nproc)" -C "$SRCDIR" BUILD="$BUILD" "$@" 2>&1 </dev/null) && return
	printf '%s\n' "$output" >&2
	die "the build failed: make $*"
}

# module_dir KERNEL: where the Makefile builds the module for that guest kernel.
module_dir() {
	echo "$BUILD/kmod/$(cut -d'"' -f2 "$CACHE/kernel-$1/build/include/generated/utsrelease.h")"
}

# build_module KERNEL [MAKE ARGUMENT...]
build_module() {
	build module KDIR="$CACHE/kernel-$1/build" "${@:2}"
}
