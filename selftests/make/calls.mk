# SPDX-License-Identifier: GPL-2.0
# Programs whose functions are timed from entry to return.

CALLERS := $(addprefix $(BUILD)/programs/calls,-pie -nopie)
programs: $(CALLERS)
full-programs: $(BUILD)/programs/calls-go

$(BUILD)/programs/calls-nopie: SHAPE := -fno-pie -no-pie
$(CALLERS): selftests/fixtures/calls/calls.cc selftests/burn.h
	$(call quiet,CXX) $(CXX) -Wall -O2 -g $(SHAPE) -o $@ $<

$(BUILD)/programs/calls-go: selftests/fixtures/calls/calls.go | runtimes
	$(call quiet,GO) go build -o $@ $<
