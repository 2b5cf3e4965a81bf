// SPDX-License-Identifier: GPL-2.0
#include "code.h"

#include <link.h>

#include "../burn.h"
#include "support.h"

static double turns_per_ns;

asm(".pushsection .text\n"
	".globl progress, stepped_progress, unprobeable\n"
	"progress: nop; ret\n"
	"stepped_progress: mov %rdi, %rax; ret\n"
	"unprobeable: hlt; ret\n"
	".popsection");

[[gnu::constructor]] static void calibrate(void)
{
	turns_per_ns = measure_turns_per_ns();
}

[[gnu::noipa, gnu::section("coz_hot")]] void burn_hot(int64_t ns)
{
	BURN(ns * turns_per_ns);
}

[[gnu::noipa]] void burn_cold(int64_t ns)
{
	BURN(ns * turns_per_ns);
}

/* Turns the address at @data into an offset in the first object, which is the program. */
static int to_file_offset(struct dl_phdr_info *program, size_t size, void *data)
{
	uint64_t *address = data;

	(void)size;
	for (int i = 0; i < program->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &program->dlpi_phdr[i];
		uint64_t within = *address - program->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && within < segment->p_filesz) {
			*address = segment->p_offset + within;
			return 1;
		}
	}
	return -1;
}

uint64_t code_place(uint32_t object, const void *address)
{
	uint64_t offset = (uintptr_t)address;

	REQUIRE(dl_iterate_phdr(to_file_offset, &offset) == 1);
	return COZ_PLACE(object, offset);
}

struct coz_range hot_range(uint32_t object)
{
	uint64_t start = code_place(object, hot_start);

	return (struct coz_range){ .start = start, .end = start + (hot_end - hot_start) };
}
