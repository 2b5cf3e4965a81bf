# SPDX-License-Identifier: GPL-2.0
#
# Java, Node and Python, which are fetched once, and an HTTP service in each of those and in Go.

.PHONY: runtimes services bench-runtimes
full-programs: runtimes services bench-runtimes

SERVICES := selftests/fixtures/services
RUNTIMES := $(dir $(KSELFTEST))runtimes
GO_SERVICES := $(addprefix $(BUILD)/services/,shop shop-stripped goroutines)

runtimes:
	@scripts/setup runtimes
	@mkdir -p $(BUILD); ln -sfn $(RUNTIMES) $(BUILD)/runtimes

services: $(GO_SERVICES) $(addprefix $(BUILD)/services/,shop.jar service.js service.py)

$(BUILD)/services/shop-stripped: GO_SHAPE := -ldflags='-s -w'
$(BUILD)/services/shop $(BUILD)/services/shop-stripped: $(SERVICES)/go/shop/main.go
$(BUILD)/services/goroutines: $(SERVICES)/go/goroutines/main.go
$(GO_SERVICES): | runtimes
	$(call quiet,GO) cd $(<D) && go build -buildvcs=false $(GO_SHAPE) -o $(abspath $@)

$(BUILD)/services/shop.jar: $(SERVICES)/Service.java | runtimes
	$(call quiet,JAVAC) $(RUNTIMES)/bin/javac -d $(BUILD)/obj/java $< && \
		$(RUNTIMES)/bin/jar -cfe $@ shop.Service -C $(BUILD)/obj/java shop

$(BUILD)/services/service.%: $(SERVICES)/service.%
	$(call quiet,CP) cp $< $@

full-programs: $(BUILD)/programs/Job.class
$(BUILD)/programs/Job.class: selftests/fixtures/jobs/Job.java | runtimes
	$(call quiet,JAVAC) $(RUNTIMES)/bin/javac -d $(@D) $<

bench-runtimes: runtimes services servers
	@mkdir -p $(BUILD)/bench
	@ln -sfn $(abspath selftests/bench/runtimes/main.sh) $(BUILD)/bench/runtimes
