// SPDX-License-Identifier: GPL-2.0
/* The module's rule for which instructions may be probed, on code that the assembler encodes. */
#include "kmod/arch/instruction.c"
#include "symbols/elf/instruction.h"
#include "symbols_fixture.h"

static void check_kind(enum coz_instruction_kind kind, const char *lines)
{
	g_auto(GStrv) each = g_strsplit(lines, ";", -1);
	g_autofree char *source = g_strjoinv("; .balign 16; ", each);
	g_autofree char *code = NULL;

	g_free(fixture_run("echo '%s; .balign 16' | as && objcopy -O binary -j .text a.out code",
			   source));
	g_assert_true(g_file_get_contents("code", &code, NULL, NULL));
	for (size_t i = 0; each[i]; i++) {
		if (coz_instruction_classify((uint8_t *)code + 16 * i) != kind)
			g_error("'%s' is not of kind %d", each[i], kind);
	}
}

static void test_kinds(void)
{
	check_kind(COZ_INSTRUCTION_PLAIN,
		   "nop; ret; rep ret; endbr64; pause; push %r15; jmp *%rax; jmp .+999; jz .; stosb; mov %fs:0, %rax; movw $1, (%rax); lea 8(%rsp), %rax; nopl 1(%rax); nopw 1(%rax, %rax); movdqu %xmm0, (%rdi)");
	check_kind(COZ_INSTRUCTION_CALL, "call .; bnd call .; addr32 call .; call *%r11; call *8(%rip)");
	check_kind(COZ_INSTRUCTION_LONG_NOP,
		   ".byte 0x0f, 0x1f, 0x44, 0, 0; nopl 8(%rax, %rax); nopw 1(%rax); nopl (%r8, %rax); .byte 0xe9, 0, 0, 0, 0; .byte 0x48, 0x8d, 0x74, 0x26, 0");
	check_kind(COZ_INSTRUCTION_UNPROBEABLE,
		   "lock addq $1, 8(%rip); lock incw (%rax); cs nopw 512(%rax, %rax); notrack jmp *%rax; hlt; int3; ud2; syscall; pushf; rep stosq; xchg %rax, %r8; xchg %ax, %ax; xbegin .; vmovdqu %ymm0, (%rdi); vpord %zmm0, %zmm1, %zmm2");
}

/* Whatever the decoder calls a call or a nop of five bytes, the module must not take for plain. */
static void test_random_code(void)
{
	static const uint8_t likely[] = { 0x0f, 0x1f, 0x44, 0x48, 0x66, 0x67, 0x90, 0xe8, 0xff, 0 };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	unsigned int judged = 0;

	for (int round = 0; round < 20000; round++) {
		uint8_t code[COZ_MAX_INSTRUCTION_BYTES];
		const struct instruction *first;
		g_autoptr(GArray) decoded = NULL;
		enum coz_instruction_kind kind;

		for (size_t i = 0; i < sizeof(code); i++)
			code[i] = g_rand_int(random) % 4 ? likely[g_rand_int(random) % sizeof(likely)] :
							   (uint8_t)g_rand_int(random);
		kind = coz_instruction_classify(code);
		decoded = instructions_decode(code, sizeof(code), 0x1000, 1);
		first = (const struct instruction *)decoded->data;
		if (decoded->len && (first->kind == INSTRUCTION_CALL ||
				     (first->kind == INSTRUCTION_NOP && first->size == 5 &&
				      memchr(code, 0x1f, 4)))) {
			g_assert_cmpint(kind, !=, COZ_INSTRUCTION_PLAIN);
			judged++;
		}
	}
	g_assert_cmpuint(judged, >, 1000);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/instruction/kinds", test_kinds);
	g_test_add_func("/instruction/random-code", test_random_code);
	return g_test_run();
}
