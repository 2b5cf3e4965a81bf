# SPDX-License-Identifier: GPL-2.0
#
# Real programs. They are fetched and built once, in the cache.

.PHONY: servers bench-real
full-programs: servers

servers:
	@mkdir -p $(BUILD); folder=$$(scripts/unpack-servers) && ln -sfn "$$folder" $(BUILD)/servers

bench-real: redis
	@mkdir -p $(BUILD)/bench
	@folder=$$(scripts/slow-redis) && ln -sfn "$$folder" $(BUILD)/bench/redis-slowed
	@ln -sfn $(abspath selftests/bench/real.sh) $(BUILD)/bench/real
