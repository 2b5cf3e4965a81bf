// SPDX-License-Identifier: GPL-2.0
/* awkward ROUNDS: passes instructions that can't be probed, each a known number of times. */
#include <stdio.h>
#include <stdlib.h>

#include "../burn.h"

static long done;
unsigned char block[64];

[[gnu::noipa]] static void once(void)
{
	BURN(3 * TURNS_PER_MS);
}

[[gnu::noipa]] static void count_request(void)
{
	BURN(TURNS_PER_MS);
	__atomic_add_fetch(&done, 1, __ATOMIC_RELAXED); /* line: lock */
}

[[gnu::always_inline]] static inline void count_inline(void)
{
	__atomic_add_fetch(&done, 1, __ATOMIC_RELAXED);
}

/* Both are nearest to the same instruction. */
[[gnu::noipa]] static void count_twice(void)
{
	count_inline();
	count_inline();
	asm volatile("nop");
}

/* As clang pads a function for patching. */
[[gnu::naked, gnu::noipa]] static void long_nop(void)
{
	asm(".byte 0x0f, 0x1f, 0x44, 0, 8; ret");
}

/* A probe on it would be hit for each byte. */
[[gnu::noipa]] static void fill(void)
{
	unsigned long size = sizeof(block);
	void *to = block;

	asm volatile("" : "+D"(to), "+c"(size));
	asm volatile("rep stosb" : "+D"(to), "+c"(size) : : "memory"); /* line: rep */
}

/* A USDT probe on a long nop. */
[[gnu::naked, gnu::noipa]] static void traced(void)
{
	asm("1: .byte 0x0f, 0x1f, 0x44, 0, 0; ret\n"
	    ".pushsection .note.stapsdt, \"\", @note\n"
	    ".balign 4; .long 8, 3f - 2f, 3; .asciz \"stapsdt\"\n"
	    "2: .quad 1b, 0, 0; .asciz \"awkward\", \"nop5\", \"\"\n"
	    "3: .balign 4; .popsection");
}

/* Its first instruction is locked, and a loop begins at the second. */
[[gnu::naked, gnu::noipa]] static void hopeless(void)
{
	asm("lock incb block(%rip); 1: test %rsp, %rsp; jz 1b; ret");
}

int main(int argc, char **argv)
{
	puts("ready");
	fflush(stdout);
	for (long rounds = argc > 1 ? atol(argv[1]) : 1; rounds; rounds--) {
		once();
		count_request();
		count_twice();
		for (int i = 0; i < 3; i++)
			long_nop();
		fill();
		traced();
		hopeless();
	}
}
