# SPDX-License-Identifier: GPL-2.0
.PHONY: languages bench-indexing

programs: $(BUILD)/bench/indexing
full-programs: languages

languages:
	@scripts/setup languages

$(BUILD)/bench/indexing: $(call bench_objects,indexing) $(BUILD)/stages.a
	$(call quiet,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

bench-indexing: PYTHON := $(dir $(KSELFTEST))python/usr
bench-indexing: $(BUILD)/bench/indexing
	@scripts/setup python
	@id=$$(readelf -n $(PYTHON)/bin/python3.11 | sed -n 's|.*Build ID: \(..\)|\1/|p'); \
	$< $(PYTHON)/bin/python3.11 $(PYTHON)/lib/debug $(PYTHON)/lib/debug/.build-id/$$id.debug
