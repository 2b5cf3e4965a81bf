#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# real-start PROGRAM:FUNCTION CONTROL_FILE: becomes the program, under load, with that function
# doubled. The load is left an orphan, so that it is not profiled as the program's child.

set -eu
here=${0%/*}
PORT=16379
export TWICE_FUNCTION="${1#*:}" TWICE_CONTROL="$2"

# A server and its load get a loopback of their own, where they can meet no other server.
# shellcheck disable=SC2016
serve() {
	name=$1
	shift
	exec unshare --net sh -ec '
		ip link set lo up
		("$0-load" "$1" "$2" &)
		program=$0-$1
		shift 2
		exec "$program" "$@" >/dev/null' "$here/real" "$name" "$PORT" "$@"
}

case ${1%%:*} in
redis)
	serve redis --bind 127.0.0.1 --port "$PORT" --save '' --dir /
	;;
memcached)
	# A small table gives its look-ups a share. The maintainer's bursts would blur the truth.
	serve memcached -u root -l 127.0.0.1 -p "$PORT" -t 2 \
		-o hashpower=12,no_hashexpand,no_lru_maintainer
	;;
sqlite)
	exec "$here/real-sqlite"
	;;
zstd)
	pipe=$(mktemp -u)
	mkfifo "$pipe"
	("$here/real-load" repeat "$here/real-text" >"$pipe" &)
	exec <"$pipe"
	rm "$pipe"
	exec "$here/real-zstd" -T4 -1 --rsyncable --block-size=512K -q -c >/dev/null
	;;
*)
	echo "real-start: there is no program '${1%%:*}'" >&2
	exit 2
	;;
esac
