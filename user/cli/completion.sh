# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for cozctl. Subcommands and options come from --help, so the two can't disagree.

# _cozctl_offer WORD...: those that go on from what was typed. Nothing in them is expanded.
_cozctl_offer() {
	local word

	for word; do
		[[ $word != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$word")
	done
}

# _cozctl_words COZCTL: prints the choices, or nothing where a file's name will do.
_cozctl_words() {
	local subcommand=${COMP_WORDS[1]} previous=${COMP_WORDS[COMP_CWORD - 1]} help

	if [ "$COMP_CWORD" -eq 1 ]; then
		"$1" --help | sed -nE 's/^  cozctl ([a-z]+) .*/\1/p' | sort -u
		printf '%s\n' --help --version
		return
	fi
	[[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *' -- '* ]] || return
	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	help=$("$1" "$subcommand" --help 2>/dev/null | grep '^  -')
	case $previous in
	--format) printf '%s\n' coz coz-json perfetto v1; return ;;
	--granularity) printf '%s\n' function line; return ;;
	--user) compgen -u; return ;;
	-*) ! grep -qE -e " $previous(, --[a-z-]+)?=" <<<"$help" 2>/dev/null || return ;;
	esac
	case $subcommand,${COMP_WORDS[COMP_CWORD]} in
	*,-*) grep -oE -e '^  (-., )?--[a-z-]+' <<<"$help" | grep -oe '--.*' ;;
	attach,* | points,* | doctor,*) compgen -G '/proc/[0-9]*' | cut -d/ -f3 ;;
	start,* | stop,* | wait,*) "$1" status 2>/dev/null | awk '$1 ~ /^[0-9]+$/ { print $1 }' ;;
	esac
}

_cozctl() {
	local words

	COMPREPLY=()
	mapfile -t words < <(_cozctl_words "${1/#\~\//$HOME/}")
	_cozctl_offer "${words[@]}"
}

complete -o default -F _cozctl cozctl
