#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The stages depend one way, in the order that the manual gives, no files include each other in a
# circle, and the manual's links lead somewhere.

# shellcheck source=selftests/tap.sh
. "$SRCDIR/selftests/tap.sh"
cd "$SRCDIR" || exit

# anchors FILE: what its headings can be linked by.
anchors() {
	sed -nE 's/^#+ //p' "$1" | tr -cd '[:alnum:] \n_-' | tr '[:upper:] ' '[:lower:]-'
}

broken_links() {
	local page link file

	for page in README.md docs/*.md; do
		while read -r link; do
			file=$(dirname "$page")/${link%#*}
			[[ $link != '#'* ]] || file=$page
			[ -e "$file" ] && { [[ $link != *'#'* ]] ||
				anchors "$file" | grep -qx -e "${link#*#}"; } || echo "$page: $link"
		done < <(grep -oP '\]\(\K(?!https:)[^)]+' "$page")
	done
}

# includes FOLDER: a line of "FROM TO" for each quoted include, with NAME.c and NAME.h as one NAME.
includes() {
	local file name

	while IFS=: read -r file name; do
		if [ -e "${file%/*}/$name" ]; then
			name=${file%/*}/$name
		else
			name=$1/$name
		fi
		[[ $name != *../* ]] || name=$(realpath -m --relative-to=. "$name")
		echo "${file%.?} ${name%.h}"
	done < <(grep -roP --include='*.[ch]' '^#\s*include "\K[^"]+' "$1")
}

# cycles FOLDER: the files that are in one.
cycles() {
	{ includes "$1" | tsort >/dev/null; } 2>&1
}

# foreign FOLDER ALLOWED: the folder's includes that the regular expression doesn't match.
foreign() {
	grep -rE --include='*.[ch]' '^#\s*include' "$1" | grep -vE "include ($2)"
}

# shellcheck disable=SC2016
mapfile -t stages < <(sed -n '/^| Stage/,/^$/s/^| `\([a-z]*\)`.*/\1/p' docs/contributing.md)
check_equal "the manual lists every stage" "$(printf '%s\n' "${stages[@]}" | sort)" "$(ls user)"
allowed=
for stage in "${stages[@]}"; do
	allowed+=${allowed:+|}$stage
	check_equal "$stage includes from no later stage" \
		"$(grep -rE '^#include "[a-z]+/' "user/$stage" | grep -vE "include \"($allowed)/")" ""
done

check_equal "the module's files have no cycle" "$(cycles kmod)" ""
check_equal "nor have the agent's" "$(cycles user)" ""
check_equal "symbols/elf is beneath symbols/dwarf" "$(grep -r '"symbols/dwarf/' user/symbols/elf)" ""

pure='<(coz_abi|float|glib|inttypes|limits|math|std(bool|def|int|lib)|string)\.h>'
check_equal "plan includes neither the kernel, the symbols nor the system" \
	"$(foreign user/plan "$pure|\"(base|model|profile|analysis|plan)/")" ""
# base/clock.h and GLib have units and containers too, so these go by the call.
clocks='clock_\w+|deadline_\w+|g_get_(monotonic|real)_time|g_timer_new|g_usleep'
check_equal "plan reads no clock and no file" \
	"$(grep -rnE "\b($clocks|destination_\w+|g_(file|dir|spawn)_\w+|g_print\w*)\(" user/plan)" ""

headers=$(find include -name '*.h' ! -name cozctl.h -printf '%f|')
check_equal "cli goes through the library" \
	"$(foreign user/cli '<|"(base|cli)/'; grep -rE "include <(${headers%|})>" user/cli)" ""

check_equal "no link is broken" "$(broken_links)" ""
check_equal "the README's index has every page" "$(grep -oP '^\| \[.*\]\(\Kdocs/.*\.md' README.md | sort)" \
	"$(printf '%s\n' docs/*.md | sort)"
finish
