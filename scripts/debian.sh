# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Getting Debian's packages: installed on the machine, or only unpacked into the cache.

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

on_debian_12() {
	grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) && return
	printf '%s\n' "$output" >&2
	die "this failed: $*"
}

# machine_apt ARGUMENT...: changes what is installed on this machine.
machine_apt() {
	local apt=(env DEBIAN_FRONTEND=noninteractive apt-get)

	if [ "$EUID" -ne 0 ]; then
		command -v sudo >/dev/null || die "packages are missing. As root: apt-get $*"
		apt=(sudo "${apt[@]}")
	fi
	# One unreachable third-party source fails an update; the install says if it mattered.
	"${apt[@]}" update &>/dev/null || true
	quietly "${apt[@]}" -o DPkg::Lock::Timeout=300 -y --no-install-recommends --no-remove "$@"
}

install_packages() {
	on_debian_12 || die "install your distribution's equivalents of these Debian packages: $*"
	say "installing $*"
	machine_apt install "$@"
}

# The machine's apt settings, with sources, lists and downloads of our own under $work.
private_apt() {
	APT_CONFIG=$work/apt.conf "$@"
}

# mirror SUITE: the addresses that the machine gets it from.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $1" |
		awk '!seen[$0]++'
}

# Other vendors name their suites bookworm too, so the first mirror signed by Debian is taken.
add_source() {
	local uri options='arch=amd64 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg'

	cp "$work/sources.list" "$work/sources.good"
	for uri in $(mirror "$1"); do
		cp "$work/sources.good" "$work/sources.list"
		echo "deb [$options] $uri $2 main" >>"$work/sources.list"
		private_apt apt-get update --error-on=any &>"$work/update.log" && return
	done
	[ ! -e "$work/update.log" ] || cat "$work/update.log" >&2
	die "cannot get $2. Check the network, and that apt's sources have Debian's $1."
}

start_apt() {
	mkdir -p "$work"/{lists/partial,archives/partial,sources.list.d}
	: >"$work/sources.list"
	cat >"$work/apt.conf" <<-END
	Dir::Etc::SourceList "$work/sources.list";
	Dir::Etc::SourceParts "$work/sources.list.d";
	Dir::State::Lists "$work/lists";
	Dir::Cache "$work";
	Debug::NoLocking "true";
	Acquire::Languages "none";
	Acquire::Retries "3";
	APT::Sandbox::User "$(id -un)";
	END
	add_source bookworm bookworm
}

# dependencies PACKAGE REGEX: the names that PACKAGE depends on and that match.
dependencies() {
	private_apt apt-cache depends --important "$1" |
		awk -v wanted="$2" '$1 == "Depends:" && $2 ~ wanted { print $2 }' | grep . ||
		die "Debian's $1 is missing, or no longer depends on $2"
}

download() {
	(cd "$work/archives" && quietly private_apt apt-get download "$@")
}

# Only those dependencies that the machine lacks.
download_with_dependencies() {
	quietly private_apt apt-get install -y --download-only --reinstall --no-install-recommends "$@"
}

# unpack_source PACKAGE[/SUITE] FOLDER: with Debian's patches applied.
unpack_source() {
	command -v dpkg-source >/dev/null || install_packages dpkg-dev
	sed -i 's/^deb /deb-src /' "$work/sources.list"
	quietly private_apt apt-get update --error-on=any
	(cd "$work/archives" && quietly private_apt apt-get source --download-only "$1")
	# Apt has checked the files against the archive's signed index.
	quietly dpkg-source --no-check -x "$work/archives/${1%/*}"_*.dsc "$2"
}

# unpack_downloads FOLDER
unpack_downloads() {
	local deb

	for deb in "$work"/archives/*.deb; do
		dpkg-deb -x "$deb" "$1"
		rm "$deb"
	done
}

fill_part() {
	if ! on_debian_12 || [ "$(uname -m)" != x86_64 ]; then
		die "missing: $2. Only on Debian 12 for x86-64 can it be fetched;" \
			"elsewhere, run this in a Debian 12 container."
	fi
	mkdir -p "$CACHE"
	exec 9>"$CACHE/$1.lock"
	flock 9
	[ ! -d "$CACHE/$1" ] || return 0

	say "unpacking $2 into $CACHE/$1 (once)"
	work=$CACHE/$1.partial
	out=$work/out
	trap 'rm -rf "$work"' EXIT
	rm -rf "$work"
	mkdir -p "$out"
	start_apt
	"${@:3}"
	mv "$out" "$CACHE/$1"
}

# unpack PART WHAT FUNCTION...: FUNCTION fills $out, which appears in the cache whole or not at all.
# It may use $work for scratch files.
unpack() {
	[ -d "$CACHE/$1" ] || (fill_part "$@")
}

# build_part PART WHAT FUNCTION FILE...: the same, and anew whenever one of those files has changed.
build_part() {
	local recipe

	recipe=$(cat "${@:4}" | sha256sum)
	[ ! -d "$CACHE/$1" ] || grep -qsxF "$recipe" "$CACHE/$1/recipe" || rm -r "${CACHE:?}/$1"
	unpack "$1" "$2, which takes minutes to build," follow_recipe "$3"
}

follow_recipe() {
	"$1"
	echo "$recipe" >"$out/recipe"
}
