#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the shared library shows to the programs that link with it.

# shellcheck source=selftests/host/profiles.sh
. "$SRCDIR/selftests/host/profiles.sh"

header=$SRCDIR/include/cozctl.h
exported=$(nm -D --defined-only "$BUILD/lib/libcozctl.so.1" | awk '$2 != "A" { print $3 }')
check_equal "it exports the header's functions, versioned, and nothing else" \
	"$(sed -E 's/@@COZCTL_[0-9]+$/ versioned/' <<<"$exported" | sort)" \
	"$(sed -n 's/^[a-z].*[ *]\(cozctl_[a-z_]*\)(.*/\1 versioned/p' "$header" | sort)"
check_equal "the functions of 0.1.0, and no others, have its version" \
	"$(grep '@@COZCTL_1$' <<<"$exported" | sort)" \
	"$(printf 'cozctl_%s@@COZCTL_1\n' last_error version rows_{column,columns,free} \
		client_{close,open,query_module,query_sessions,start,stop,wait} \
		processor_{close,notes,open,query} traced_{close,open,query,trace} \
		session_{begin,close,fd,id,progress,read,start,stop,survivor,wait,wait_command} \
		tracing_{close,read,start,stop,wait} | sort)"
check "the header stands alone in C99" cc -std=c99 -pedantic -Werror -fsyntax-only "$header"
check_contains "pkg-config and cozctl give one version" "$(cozctl --version)" \
	"cozctl $(PKG_CONFIG_PATH=$BUILD/lib pkg-config --modversion cozctl) ("

profile /build/gain.c >good.jsonl
record startup '"timestamp_ns":1' >thin.jsonl
printf 'the %s line\n' first second third fourth fifth sixth seventh >gain.c
run "$BUILD/programs/library-answers"
check_status "a program gets reports, diffs, exports, rows and checks, or a reason why not" 0
check_equal "nothing is printed unasked" "$stdout$stderr" ""
finish
