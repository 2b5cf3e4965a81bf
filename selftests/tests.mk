# SPDX-License-Identifier: GPL-2.0
# The tests, and the programs that they profile.

.PHONY: programs full-programs test-programs redis test
KSELFTEST := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/coz/tools

test_sources = $(wildcard selftests/$(1)/*_test.c)
test_helpers = $(call objects,$(filter-out %_test.c,$(wildcard selftests/$(1)/*.c)))
UNIT_TESTS := $(patsubst selftests/%.c,$(BUILD)/%,$(call test_sources,unit))
KERNEL_TESTS := $(patsubst selftests/%.c,$(BUILD)/%,$(call test_sources,kernel))
PROGRAMS := $(patsubst selftests/%.c,$(BUILD)/%,$(wildcard selftests/programs/*.c))
TICKERS := $(addprefix $(BUILD)/programs/ticker-,nopie dwarf4 stripped shared)

programs: library $(PROGRAMS) $(TICKERS)
test-programs: programs $(UNIT_TESTS) $(KERNEL_TESTS)

$(BUILD)/obj/selftests/unit/%.o: TEST_CFLAGS := -I. -Ikmod
$(BUILD)/obj/selftests/kernel/%.o: TEST_CFLAGS := -isystem $(KSELFTEST)
$(call objects,$(wildcard selftests/kernel/*.c)): | $(KSELFTEST)/kselftest_harness.h

$(KSELFTEST)/kselftest_harness.h:
	@scripts/setup tools

$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/obj/selftests/%.o $(call test_helpers,unit) $(BUILD)/stages.a
	$(call quiet,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $(TEST_LDFLAGS) -o $@ \
		$(filter %.o,$^) $(filter %.a,$^) $(LIBRARY_LIBS)

# It comes before the archive, and so takes the place of the real device.
FAKE_DEVICE := $(call objects,selftests/fake/fake_device.c)
$(FAKE_DEVICE): TEST_CFLAGS := -Wno-unused-parameter
$(BUILD)/unit/recorder_test: $(FAKE_DEVICE)
$(BUILD)/unit/recorder_test: TEST_LDFLAGS := -Wl,--wrap=poll,--wrap=clock_gettime

# The module's own rules of clocks and paths, compiled for user space.
SIMULATION := $(call objects,kmod/clock/clock.c kmod/clock/meter.c kmod/clock/quota.c \
	kmod/clock/virtual_cpus.c \
	kmod/path/path.c kmod/path/thinning.c \
	$(addprefix selftests/simulation/,alarms.c hooks.c machine.c program.c))
$(SIMULATION) $(call objects,$(wildcard selftests/unit/simul*_test.c)): TEST_CFLAGS := -Iselftests -Ikmod
$(addprefix $(BUILD)/unit/,simulation_test simulated_paths_test simulated_quota_test \
	simulated_hand_over_test simulated_steps_test): $(SIMULATION)

# More of the module, built to call simulation/cache.c at each load and store.
WATCHED := $(patsubst %,$(BUILD)/obj/watched/%.o,clock/clock clock/meter clock/virtual_cpus points/counters \
	points/latency points/numbered_probe)
SHARING := $(call objects,selftests/simulation/cache.c selftests/unit/sharing_test.c)
$(WATCHED) $(SHARING): TEST_CFLAGS := -Iselftests -Iselftests/simulation -Ikmod
$(WATCHED): $(BUILD)/obj/watched/%.o: kmod/%.c Makefile
	$(call quiet,CC) $(CC) $(AGENT_CFLAGS) $(TEST_CFLAGS) -Wno-sign-compare -O1 -g \
		-fsanitize=thread -MMD -MP -c -o $@ $<
$(BUILD)/unit/sharing_test: $(WATCHED) $(SHARING)

$(KERNEL_TESTS): $(BUILD)/%: $(BUILD)/obj/selftests/%.o $(call test_helpers,kernel)
	$(call quiet,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

# Targets are built as a distribution would build them, whatever CFLAGS says.
$(PROGRAMS): $(BUILD)/%: selftests/%.c Makefile
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g -MMD -MP -o $@ $< -lm

# One target, in the other shapes in which programs are shipped.
$(BUILD)/programs/ticker-nopie: SHAPE := -fno-pie -no-pie
$(BUILD)/programs/ticker-dwarf4: SHAPE := -gdwarf-4
$(BUILD)/programs/ticker-stripped: SHAPE := -rdynamic -s
$(BUILD)/programs/libticker.so: SHAPE := -fPIC -shared
$(filter-out %-shared,$(TICKERS)) $(BUILD)/programs/libticker.so: $(BUILD)/programs/ticker
	$(call quiet,CC) $(CC) $(BASE_CFLAGS) -O2 -g $(SHAPE) -o $@ selftests/programs/ticker.c

$(BUILD)/programs/ticker-shared: $(BUILD)/programs/libticker.so
	$(call quiet,LD) $(CC) -o $@ -L$(@D) -lticker -Wl,-rpath,'$$ORIGIN'

# Fetched and built once, in the cache.
redis:
	@mkdir -p $(BUILD); folder=$$(scripts/build-redis) && ln -sfn "$$folder" $(BUILD)/redis

# Each of these adds to programs, or to full-programs what needs a download or another toolchain.
include selftests/make/bench.mk $(filter-out %/bench.mk,$(wildcard selftests/make/*.mk))

test test-programs: $(if $(filter 1,$(FULL)),full-programs)
test: $(if $(findstring soak,$(ONLY)),full-programs redis)

test:
	@BUILD=$(BUILD) selftests/run
