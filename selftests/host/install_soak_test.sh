#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# From a clone to a report, with make install.

# shellcheck source=selftests/host/lab_machine.sh
. "$SRCDIR/selftests/host/lab_machine.sh"

check "the project is cloned" clone_project
check "and built" make_in_clone KDIR="$HEADERS"
check_lab_machine counted 600 'make -s -C clone install modules_install' \
	'make -s -C clone uninstall modules_uninstall'
finish
