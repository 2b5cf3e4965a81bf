#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# While the agent waits for debuginfod, for longer than the rings last, no sample is lost.

# shellcheck source=selftests/guest/common.sh
. "$SRCDIR/selftests/guest/common.sh"

# Fewer than this many fit in a ring.
RING_SAMPLES=8192

samples_taken() {
	cozctl status --json | jq '.sessions[0].samples'
}

# The server is a folder whose file is a FIFO, so its answer comes when we give it.
objcopy --only-keep-debug "$PROGRAMS/errand" errand.debug
strip -o errand "$PROGRAMS/errand"
folder=server/buildid/$(readelf -n errand | sed -n 's/.*Build ID: //p')
mkdir -p "$folder"
mkfifo "$folder/debuginfo" go

# shellcheck disable=SC2016
DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache \
	cozctl run -p "$PROGRAMS/ticker:tick" -b "$PROGRAMS/ticker" -b '%/errand' -o waited.jsonl -- \
	sh -c 'taskset 1 "$0" & read -r _ <go; ./errand; wait' "$PROGRAMS/ticker" >ticks 2>log &
agent=$!
wait_until 30 has_experiments waited.jsonl
echo >go
exec 3>"$folder/debuginfo"
before=$(samples_taken)
sleep 9
check_between "more samples are taken meanwhile than a ring holds" \
	"$(($(samples_taken) - before))" "$RING_SAMPLES" 1e6
cat errand.debug >&3
exec 3>&-
sleep 0.5
pkill -x ticker
wait "$agent"
check_equal "none is lost" "$(distinct waited.jsonl sampling .lost_samples_count)" 0
check_contains "and the program that was waited for has its lines" \
	"$(distinct waited.jsonl sample ".location | $SHORT_LOCATION")" errand.c

finish
