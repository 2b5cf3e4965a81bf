# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the tests of installing share.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/coz
HEADERS=$CACHE/kernel-6.12/build

# clone_project: into ./clone, through a repository that holds the working tree as it is now.
clone_project() {
	local git=(git --git-dir="$PWD/origin" --work-tree="$SRCDIR" -c user.name=test
		-c user.email=test@coz.invalid -c commit.gpgsign=false)

	"$SRCDIR/scripts/setup" install kernel-6.12 && git init -q --bare origin &&
		"${git[@]}" add -A && "${git[@]}" commit -qm 'The working tree' &&
		git clone -q "file://$PWD/origin" clone
}

# make_in_clone ARGUMENT...: as a user would, with none of the tests' settings.
make_in_clone() {
	env -u BUILD -u SRCDIR -u MAKEFLAGS -u FULL -u COZ_WERROR make -s -j"$(nproc)" -C clone "$@"
}

# check_lab_machine CLOCK SECONDS INSTALL UNINSTALL
check_lab_machine() {
	run "$SRCDIR/scripts/vm" --clock "$1" --no-build --no-module --timeout "$2" -- \
		bash "$SRCDIR/selftests/fixtures/lab_machine.sh" "$HEADERS" "$3" "$4"
	check_status "a guest installs it, loads it, attaches, reports and removes it" 0
	check "the command was installed" grep -q bin/cozctl installed
	check "before modprobe, doctor says to run it" grep -q 'Load it.*modprobe coz' doctor-before
	check "modprobe took the installed module" grep -q '^/lib/modules/.*/updates/' module
	check_equal "doctor then finds no fault" "$(cut -d' ' -f1 doctor-after | sort -u)" ok
	check "the report names the program's lines" grep -q 'ticker.*:[0-9]' ranking
	check_equal "nothing is left" "$(cat left 2>&1)" ""
	check "and modprobe finds no module" grep -q 'not found' modprobe-after
}
