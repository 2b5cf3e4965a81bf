# SPDX-License-Identifier: GPL-2.0
#
# Real programs. They are fetched and built once, in the cache.

.PHONY: servers
full-programs: servers

servers:
	@mkdir -p $(BUILD); folder=$$(scripts/unpack-servers) && ln -sfn "$$folder" $(BUILD)/servers
