#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A target in its own pid and mount namespaces, whose binary and debug file exist only there.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

BINARY=/opt/shop/ticker
id=$(readelf -n "$PROGRAMS/ticker" | sed -n 's/.*Build ID: //p')

# The debug file is reached through an absolute link, which leads nowhere on the host.
# shellcheck disable=SC2317
enter_container() {
	local by_id=root/usr/lib/debug/.build-id/${id:0:2}

	set -e
	mount -t tmpfs none root
	mkdir -p root/opt/shop root/old "$by_id"
	ldd "$1" | grep -o '/[^ ]*' | xargs cp --parents -t root
	objcopy --only-keep-debug "$1" root/opt/symbols
	ln -s /opt/symbols "$by_id/${id:2}.debug"
	strip -o "root$BINARY" "$1"
	ln -s "$BINARY" root/entry
	cd root
	pivot_root . old
	exec /entry
}

mkdir root
export -f enter_container
id=$id BINARY=$BINARY unshare --pid --mount --fork --kill-child \
	bash -c 'enter_container "$@"' - "$PROGRAMS/ticker" >ticks &
target=$!
check "the container starts" wait_until 30 test -s ticks
read -r inner <"/proc/$target/task/$target/children"

run cozctl attach "$inner" -p "/entry:$TICK" -d 1 --fixed-line "$TASK" -o inner.jsonl
check_complete "it is profiled from outside" inner.jsonl
check_equal "the line comes with its binary, at the path that the target sees" \
	"$(distinct inner.jsonl experiment ".selected | $SHORT_LOCATION, .object, .build_id")" \
	"$BINARY $id $TASK"

"$PROGRAMS/ticker" >outer-ticks &
outer=$!
wait_until 20 test -s outer-ticks
run cozctl attach "$inner" "$outer" -p tick -d 1 --fixed-line "$TASK" -o both.jsonl
check_refused "a line in two binaries must be chosen" '2 binaries' "$BINARY"
run cozctl attach "$inner" "$outer" -p "$PROGRAMS/ticker:tick" -d 1 \
	--fixed-line "$BINARY:$TASK" -o both.jsonl
check_complete "progress is counted in one, and the line is in the other" both.jsonl
check_equal "only the chosen one is selected" \
	"$(distinct both.jsonl experiment .selected.object)" "$BINARY"
check_equal "the samples of each are kept apart" "$(distinct both.jsonl sample \
	".location | select(($SHORT_LOCATION) == \"$TASK\") | .object" | wc -w)" 2
kill "$outer"

finish
