# SPDX-License-Identifier: GPL-2.0
# The benchmarks of real programs' critical paths. The soak runs them too.

.PHONY: bench-postgres bench-lock
test: $(if $(findstring soak,$(ONLY)),bench-postgres bench-lock)

bench-postgres: servers
bench-lock: $(BUILD)/bench/lock-target
bench-postgres bench-lock: bench-%:
	@mkdir -p $(BUILD)/bench
	@ln -sfn $(abspath selftests/bench/$*/main.sh) $(BUILD)/bench/$*

$(BUILD)/bench/lock-target: selftests/bench/lock/driver.c $(BENCH_TARGET) $(BENCH_TARGET:.c=.h) \
		selftests/burn.h Makefile | $(BUILD)/bench/sqlite
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -fcf-protection=none -isystem $| -o $@ \
		$(filter %.c,$^) $|/sqlite3.o -lm
