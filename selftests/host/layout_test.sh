#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The stages depend one way, in the order that the manual gives, and the manual's links lead somewhere.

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

# shellcheck disable=SC2016
mapfile -t stages < <(sed -n '/^| Stage/,/^$/s/^| `\([a-z]*\)`.*/\1/p' docs/contributing.md)
check_equal "the manual lists every stage" "$(printf '%s\n' "${stages[@]}" | sort)" "$(ls user)"
allowed=
for stage in "${stages[@]}"; do
	allowed+=${allowed:+|}$stage
	check_equal "$stage includes from no later stage" \
		"$(grep -rE '^#include "[a-z]+/' "user/$stage" | grep -vE "include \"($allowed)/")" ""
done

check_equal "no link is broken" "$(broken_links)" ""
check_equal "the README's index has every page" "$(grep -oP '^\| \[.*\]\(\Kdocs/.*\.md' README.md | sort)" \
	"$(printf '%s\n' docs/*.md | sort)"
finish
