#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the shared library shows to the programs that link with it.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"

header=$SRCDIR/include/cozctl.h
check_equal "it exports the header's functions, versioned, and nothing else" \
	"$(nm -D --defined-only "$BUILD/lib/libcozctl.so.1" | awk '$2 != "A" { print $3 }' | sort)" \
	"$(sed -n 's/^[a-z].*[ *]\(cozctl_[a-z_]*\)(.*/\1@@COZCTL_1/p' "$header" | sort)"
check "the header stands alone in C99" cc -std=c99 -pedantic -Werror -fsyntax-only "$header"
check_contains "pkg-config and cozctl give one version" "$(cozctl --version)" \
	"cozctl $(PKG_CONFIG_PATH=$BUILD/lib pkg-config --modversion cozctl) ("
finish
