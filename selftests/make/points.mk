# SPDX-License-Identifier: GPL-2.0
# The benchmark of `cozctl points`.

.PHONY: bench-points
bench-points: runtimes services servers
	@mkdir -p $(BUILD)/bench
	@ln -sfn $(abspath selftests/bench/points/main.sh) $(BUILD)/bench/points
