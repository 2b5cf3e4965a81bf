// SPDX-License-Identifier: GPL-2.0
/*
 * mover HOW MILLISECONDS [ROUNDS]: after that long, moves its text to anonymous memory as servers do
 * for huge pages. HOW is "all", by mremap(), or "part", which maps over heavy() and inside() and
 * copies them back. It prints a line, and goes round: heavy() has 60% of a round of 1 ms.
 */
#include <coz.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../burn.h"

#define PAGE		4096UL
#define ANONYMOUS	(MAP_PRIVATE | MAP_ANONYMOUS)

/* An address that the linker provides. */
#define SYMBOL(name)	({ char *at; asm("lea " #name "(%%rip), %0" : "=r"(at)); at; })

/* The section is one whole page. */
asm(".pushsection movable, \"ax\"; .subsection 1; .balign 4096; .popsection");

[[gnu::noipa, gnu::section("movable")]] static void heavy(void)
{
	BURN(TURNS_PER_MS * 6 / 10); /* line: heavy */
}

[[gnu::noipa, gnu::section("movable")]] static void inside(void)
{
	COZ_PROGRESS_NAMED("mark");
	asm("1: nop\n"
	    ".pushsection .note.stapsdt, \"\", @note\n"
	    ".balign 4; .long 8, 3f - 2f, 3; .asciz \"stapsdt\"\n"
	    "2: .quad 1b, 0, 0; .asciz \"mover\", \"round\", \"\"\n"
	    "3: .balign 4; .popsection");
}

[[gnu::noipa]] static void outside(void)
{
	BURN(TURNS_PER_MS * 4 / 10);
}

static void require(int holds, const char *call)
{
	if (holds)
		return;
	perror(call);
	exit(1);
}

static char *copy_of(const char *text, size_t size)
{
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, ANONYMOUS, -1, 0);

	require(copy != MAP_FAILED, "mmap");
	return memcpy(copy, text, size);
}

static void remap(char *text, size_t size)
{
	char *copy = copy_of(text, size);

	require(!mprotect(copy, size, PROT_READ | PROT_EXEC), "mprotect");
	require(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) == text, "mremap");
}

static void copy_back(char *text, size_t size)
{
	char *copy = copy_of(text, size);

	require(mmap(text, size, PROT_READ | PROT_WRITE, ANONYMOUS | MAP_FIXED, -1, 0) == text, "mmap");
	memcpy(text, copy, size);
	require(!mprotect(text, size, PROT_READ | PROT_EXEC), "mprotect");
	munmap(copy, size);
}

int main(int argc, char **argv)
{
	char *text = (char *)((size_t)SYMBOL(_init) & -PAGE);

	if (argc < 3)
		return 2;
	usleep(1000 * atoi(argv[2]));
	if (!strcmp(argv[1], "all"))
		remap(text, (SYMBOL(etext) - text + PAGE - 1) / PAGE * PAGE);
	else
		copy_back(SYMBOL(__start_movable), PAGE);
	puts("moved");
	fflush(stdout);
	for (long left = argc > 3 ? atol(argv[3]) : -1; left; left--) {
		heavy();
		inside();
		outside();
		getppid();
	}
	puts("finished");
	return 0;
}
