#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From the packages to a report, beside Debian's Coz, with DKMS building the module in the guest.
# timeout: 3900

# shellcheck source=selftests/host/lab_machine.sh
. "$SRCDIR/selftests/host/lab_machine.sh"

"$SRCDIR/scripts/setup" dkms
check "the project is cloned" clone_project
check "make deb succeeds" make_in_clone deb
cp clone/build/deb/*.deb "$CACHE"/dkms/*.deb .
rm -rf clone
# The compiler is quicker with a host's core for each CPU.
check_lab_machine host 3600 'dpkg -i ./*.deb; dkms status >dkms' \
	'dpkg --purge cozctl coz-dkms'
check "DKMS built the module" grep -q '^coz/.*: installed' dkms
finish
