#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# make install and uninstall under a DESTDIR; the man page, the completion and dkms.conf.
# What the build says on other kernels, and with other distributions' libraries.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

stage="$PWD/a stage"
prefix=$stage/opt/coz

# shellcheck disable=SC2317
staged_make() {
	MAKEFLAGS='' make -s -C "$SRCDIR" BUILD="$BUILD" DESTDIR="$stage" PREFIX=/opt/coz "$@"
}

files() {
	find "$stage" ! -type d -printf '%P\n' | sed 's,^opt/coz/,,' | LC_ALL=C sort | xargs
}

# options_in: the short and long options in the text on standard input.
options_in() {
	grep -oE -e '(^| )--?[a-z][a-z-]*' | tr -d ' ' | grep -vxE -e '-h|--help' | sort -u | xargs
}

# manual_of SUBCOMMAND: the tags of the man page's sections for it.
manual_of() {
	awk -v name="$1" '/^\.S[SH]/ { wanted = $1 == ".SS" && $0 ~ " " name "(,|$)" }
		wanted && tag { print } { tag = $0 == ".TP" }' "$prefix/share/man/man1/cozctl.1" |
		sed 's/\\f[BIR]//g; s/\\-/-/g'
}

# complete_line WORD...: what Tab offers after `cozctl WORD...`.
complete_line() {
	COMP_WORDS=(cozctl "$@") COMP_CWORD=$#
	_cozctl cozctl
	echo "${COMPREPLY[*]}"
}

umask 077
check "make install succeeds" staged_make install
check_equal "it installs these" "$(files)" "$(xargs <<<'bin/cozctl include/coz_abi.h
	include/coz_abi/code.h include/coz_abi/experiments.h include/coz_abi/members.h
	include/coz_abi/netlink.h include/coz_abi/points.h include/coz_abi/rings.h
	include/coz_abi/session.h include/cozctl.h
	include/cozctl/coz.h lib/libcozctl.so lib/libcozctl.so.1 lib/pkgconfig/cozctl.pc
	share/bash-completion/completions/cozctl share/man/man1/cozctl.1')"
check_equal "anyone can read them, whatever the umask" "$(find "$prefix" ! -perm -o=r)" ""
check_contains "pkg-config names the prefix alone" \
	"$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --libs cozctl)" "-L/opt/coz/lib -lcozctl"
check "the example builds from what is installed" cc -o record -I"$prefix/include" \
	"$SRCDIR/docs/examples/record.c" -L"$prefix/lib" -lcozctl
for header in coz_abi.h cozctl/coz.h; do
	check "$header stands alone" cc -fsyntax-only "$prefix/include/$header"
done

subcommands=$(cozctl --help | sed -nE 's/^  cozctl ([a-z]+) .*/\1/p' | sort -u)
check_equal "the man page has the subcommands of --help" \
	"$(sed -n 's/^\.SS //p' "$prefix/share/man/man1/cozctl.1" | tr -s ', ' '\n' | sort -u)" \
	"$subcommands"
for subcommand in $subcommands; do
	check_equal "and the options of $subcommand" "$(manual_of "$subcommand" | options_in)" \
		"$(cozctl "$subcommand" --help | grep -oE '^  (-., )?--[a-z-]+' | options_in)"
done

# shellcheck source=user/cli/completion.sh
. "$prefix/share/bash-completion/completions/cozctl"
check_equal "Tab completes a subcommand" "$(complete_line st)" "start status stop"
check_equal "an option" "$(complete_line attach --fixed-)" \
	"--fixed-line --fixed-function --fixed-speedup"
check_equal "only the subcommand's own" "$(complete_line run --cg)" ""
check_equal "a format" "$(complete_line export --format p)" perfetto
check_contains "a PID" " $(complete_line attach --defer '') " " $$ "
check_equal "and leaves a file to the shell" "$(complete_line attach -o '')" ""
check_equal "and the command that is run" "$(complete_line run -- ls --)" ""

# shellcheck disable=SC1091
. "$SRCDIR/dkms.conf"
check_contains "dkms.conf has this version" "$(cozctl --version)" "cozctl $PACKAGE_VERSION ("
# shellcheck disable=SC2016
check_equal "and the kernel options of the build" "$BUILD_EXCLUSIVE_CONFIG" \
	"$(make -s -f "$SRCDIR/kmod/needs.mk" --eval 'all: ; @echo $(COZ_NEEDS) $(COZ_REFUSES:%=!%)')"

check "make uninstall succeeds" staged_make uninstall
check_equal "it leaves no file" "$(files)" ""
check "and is harmless twice" staged_make uninstall
run staged_make modules_install KDIR=/absent
check_matches "a module that is not built is not installed" "$status $stderr" '^2 .*First run: make'

# build_with VARIABLE=VALUE...: for a kernel whose configuration differs in that.
build_with() {
	run env MAKEFLAGS= make -s -C "$SRCDIR" module BUILD="$PWD/other" "$@" \
		KDIR="${XDG_CACHE_HOME:-$HOME/.cache}/coz/kernel-6.12/build"
}

"$SRCDIR/scripts/setup" kernel-6.12
build_with CONFIG_UPROBES=
check_matches "a missing option stops the build" "$status $stderr" '^2 .*with CONFIG_UPROBES\.'
build_with CONFIG_PREEMPT_RT=y
check_matches "so does a real-time kernel" "$status $stderr" "^2 .*can't run .* CONFIG_PREEMPT_RT"
build_with CONFIG_X86_64=
check_matches "and another architecture" "$status $stderr" '^2 .*only x86-64'

remedy='install Linux 6.1 or later, with its headers'
for release in 4.18 5.14 6.0; do
	build_with VERSION="${release%.*}" PATCHLEVEL="${release#*.}" CONFIG_CC_VERSION_TEXT=
	check_matches "Linux $release stops it with one sentence" "$status $(grep -v '^make' <<<"$stderr")" \
		"^2 [^ ]* \*\*\* coz.ko can't be built for Linux $release: $remedy.  Stop.$"
done
check_equal "DKMS says the same, of old kernels only" \
	"$(bash -c 'for kernelver in 5.14.0-el9 6.1.0 6.12.9 7.3.0; do . "$SRCDIR/dkms.conf"; done' 2>&1)" \
	"coz.ko can't be built for Linux 5.14.0-el9: $remedy."

read -ra flags <<<"$(staged_make print-cflags)"
compile=(env -C "$SRCDIR" cc -fsyntax-only "${flags[@]}" -Werror)

printf '#include <glib.h>\nvoid *f(void) { return g_pattern_spec_copy(NULL); }\n' >later.c
run "${compile[@]}" "$PWD/later.c"
check_matches "a call from GLib 2.70 is refused" "$status $stderr" '^1 .*Not available before 2.70'
check_contains "and the build has the linter's limit" \
	"$(staged_make -nB V=1 "$BUILD/obj/user/symbols/elf/demangle.o")" MAX_ALLOWED=GLIB_VERSION_2_68
mkdir old
printf 'Name: GLib\nDescription: old\nVersion: 2.66.8\n' >old/glib-2.0.pc
run staged_make libraries PKG_CONFIG="env PKG_CONFIG_PATH=$PWD/old pkg-config"
check_matches "an older GLib is named" "$status $stderr" '^2 GLib is 2.66.8: install 2.68 or later'

mkdir fedora
ln -s /usr/include/* fedora
rm fedora/libiberty
ln -sf /usr/include/libiberty/* fedora
check "the demangler builds with Fedora's layout of headers" "${compile[@]}" -nostdinc \
	-isystem "$(cc -print-file-name=include)" -isystem "$PWD/fedora" \
	-isystem "/usr/include/$(cc -print-multiarch)" user/symbols/elf/demangle.c
finish
