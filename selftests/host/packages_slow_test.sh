#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What make deb builds. packages_soak_test.sh installs it.

# shellcheck source=selftests/host/lab_machine.sh
. "$SRCDIR/selftests/host/lab_machine.sh"

files_of() {
	local package

	for package; do
		dpkg-deb --fsys-tarfile "$package" | tar -t | grep -v '/$'
	done | sort
}

"$SRCDIR/scripts/setup" dkms
check "the project is cloned" clone_project
check "make deb succeeds" make_in_clone deb
packages=(clone/build/deb/*.deb)
check_matches "it builds two packages" "${packages[*]##*/}" '^coz-dkms_[^ ]* cozctl_[^ ]*$'
check "lintian finds no error" lintian --fail-on error "${packages[@]}"
check_contains "Coz's package has its header" "$(files_of "$CACHE"/dkms/coz-profiler_*)" coz.h
check_equal "and no file that ours have" \
	"$(files_of "${packages[@]}" "$CACHE"/dkms/coz-profiler_* | uniq -d)" ""

dpkg-deb -x "${packages[0]}" unpacked
check "the module builds from the packaged source alone" \
	env MAKEFLAGS= make -s -j"$(nproc)" -C "$HEADERS" M="$(echo "$PWD"/unpacked/usr/src/coz-*)"
finish
