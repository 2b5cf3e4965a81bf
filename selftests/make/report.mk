# SPDX-License-Identifier: GPL-2.0
# The benchmark of reports, which needs no guest.

.PHONY: bench-report
bench-report: agent
	@scripts/setup bench
	@PATH=$(BUILD):$$PATH selftests/bench/report.sh $(BENCH_ARGS)
