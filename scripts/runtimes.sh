# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The part `runtimes` of scripts/setup: one folder of links to Java, Node and Python.

JDK=/usr/lib/jvm/java-17-openjdk-amd64

has_node_20() {
	[[ $(node --version 2>/dev/null) =~ ^v([0-9]+) ]] && [ "${BASH_REMATCH[1]}" -ge 20 ]
}

# Debian 12's Python and Node are too old to describe their code to a profiler as we need.
unpack_runtimes() {
	local packages=(python=3.12) conda=$CACHE/runtimes-conda node

	if has_node_20; then
		node=$(node -p process.execPath)
	else
		packages+=(nodejs=20)
		node=$conda/bin/node
	fi
	command -v micromamba >/dev/null ||
		die "micromamba is missing, and is needed to get ${packages[*]} from conda-forge." \
			"Install it: https://mamba.readthedocs.io"
	# An environment can't be moved, so it is made in its final place.
	rm -rf "$conda"
	quietly micromamba create --yes --root-prefix "$work/mamba" --prefix "$conda" \
		--override-channels --channel conda-forge "${packages[@]}"
	mkdir "$out/bin"
	ln -s "$JDK"/bin/{java,javac,jar,jcmd} "$conda/bin/python3" "$out/bin"
	ln -s "$node" "$out/bin/node"
}
