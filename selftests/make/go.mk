# SPDX-License-Identifier: GPL-2.0
# A stripped Go program that calls C.

full-programs: $(BUILD)/programs/depot

$(BUILD)/programs/depot: $(wildcard selftests/fixtures/go/*.go selftests/fixtures/go/*/*.go) | languages
	$(call quiet,GO) cd selftests/fixtures/go && \
		CGO_ENABLED=1 go build -buildvcs=false -ldflags='-s -w' -o $@
