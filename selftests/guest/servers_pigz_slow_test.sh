#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Debian's pigz: stripped and with no useful export, so its progress point is in zlib.

# shellcheck source=selftests/guest/servers.sh
. "$SRCDIR/selftests/guest/servers.sh"

# In blocks of 16 KiB.
# shellcheck disable=SC2317
work_done() {
	awk '$1 == "rchar:" { print int($2 / 16384) }' "/proc/$target/io"
}

feed() {
	until [ -e stop ]; do
		cat numbers
		echo >>copies
	done
}

seq 500000 >numbers
# Each block is a visit, and those of the default size are too few for a short run to rank.
feed | pigz -p 2 -b 32 >numbers.gz &
target=$!

# A reader, a writer and two that compress.
profile_under_load 4 -p libz:deflate "$target"
check_ranked libz:deflate pigz
check_gain "compressing is nearly all of its time" 48

touch stop
check "it finishes" wait "$target"
target=
check "its output passes its checksum" pigz -t numbers.gz
check_equal "its output holds all the input" "$(pigz -l numbers.gz | awk 'NR == 2 { print $2 }')" \
	$(($(wc -l <copies) * $(wc -c <numbers)))

finish
