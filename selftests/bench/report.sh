#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# report.sh [EXPERIMENTS [ROUNDS]]: the time and memory of a report on that many, and on a tenth.

set -euo pipefail

experiments=${1:-1000000}
rounds=${2:-3}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# generate COUNT: records as long as the agent's, on 1,000 lines, in runs of 10,000 experiments.
generate() {
	awk -v count="$1" 'BEGIN {
		start = "{\"schema\":\"coz.profile/v1\",\"event\":"
		for (i = 0; i < count; i++) {
			if (i % 10000 == 0)
				print start "\"startup\",\"timestamp_ns\":1}"
			line = 1 + int(rand() * 1000)
			speedup = i % 5 ? int(1 + rand() * 20) / 20 : 0
			time = 1e8 * (1 + rand() / 10 - (line == 1) * speedup / 2)
			printf "%s\"experiment\",\"selected\":{\"file\":\"/srv/shop/src/orders.c\"," \
				"\"line\":%d,\"object\":\"/srv/shop/bin/shop\",\"build_id\":\"%040d\"}," \
				"\"virtual_speedup\":%g,\"duration_ns\":%d,\"selected_samples\":50," \
				"\"real_duration_ns\":%d,\"start_ns\":%d,\"selected_ns\":50000000," \
				"\"sampled_ns\":200000000,\"paused_ns\":%d}\n", start, line, 7, speedup,
				time, time + speedup * 5e7, i, speedup * 1e8
			print start "\"throughput\",\"name\":\"served\",\"delta\":100}"
		}
	}'
}

generate "$experiments" >"$folder/$experiments"
generate $((experiments / 10)) >"$folder/$((experiments / 10))"
echo '| Experiments | Seconds | Peak KiB |'
echo '|---|---|---|'
for ((round = 0; round < rounds; round++)); do
	for size in $((experiments / 10)) "$experiments"; do
		{ /usr/bin/time -f "| $size | %e | %M |" cozctl report "$folder/$size" >/dev/null; } 2>&1
	done
done
