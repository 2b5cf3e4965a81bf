/* SPDX-License-Identifier: MIT */
/*
 * Progress points for C and C++ programs. Copy this file into your project; there is no library.
 *
 *	COZ_PROGRESS;			a unit of work is done; the point is named FILE:LINE
 *	COZ_PROGRESS_NAMED("name");	the same, with a name, which several places may share
 *	COZ_BEGIN("name");		a request arrives...
 *	COZ_END("name");		...and is answered, on any thread
 *
 * A name is a string literal. With no profiler, a mark is one atomic add. Marks need gcc or clang
 * and x86-64 Linux; elsewhere they do nothing.
 */
#ifndef COZ_H
#define COZ_H

#define COZ_PROGRESS			COZ_MARK(1, __FILE__ ":" COZ_NUMBER(__LINE__))
#define COZ_PROGRESS_NAMED(name)	COZ_MARK(1, "" name)
#define COZ_BEGIN(name)			COZ_MARK(2, "" name)
#define COZ_END(name)			COZ_MARK(3, "" name)

/* The kernel sees every thread block and wake, so there is nothing to tell it. */
#define COZ_PRE_BLOCK			((void)0)
#define COZ_CATCH_UP			((void)0)
#define COZ_POST_BLOCK(skip)		((void)(skip))

/* The rest is not for direct use. */

#define COZ_TEXT(text)		#text
#define COZ_NUMBER(number)	COZ_TEXT(number)

#if defined(__GNUC__) && defined(__linux__) && defined(__x86_64__) && defined(__LP64__)

/*
 * The assembler defines the count, as a static variable of an inline function would need a dynamic
 * relocation. Its label is made from that of the name, so the marks of one name and kind in a
 * translation unit share a count, however often the compiler copies them.
 */
#define COZ_COUNT ".Lcoz_count%c[coz_kind]%c[coz_name]"

#define COZ_FIND_COUNT								\
	".ifndef " COZ_COUNT "\n"						\
	".pushsection .bss\n"							\
	".balign 64\n"								\
	COZ_COUNT ": .zero 64\n"						\
	".popsection\n"								\
	".endif\n"								\
	"lea {" COZ_COUNT "(%%rip), %0|%0, [rip + " COZ_COUNT "]}"

/*
 * Four places for a probe, passed once in 1, 16, 256 and 4096 visits. The profiler takes the one
 * that suits the rate, so a busy mark traps no more often than a quiet one.
 */
#define COZ_NOPS								\
	"992: nop\n"								\
	"test {$0xf, %0|%0, 0xf}\n"						\
	"jnz 996f\n"								\
	"993: nop\n"								\
	"test {$0xff, %0|%0, 0xff}\n"						\
	"jnz 996f\n"								\
	"994: nop\n"								\
	"test {$0xfff, %0|%0, 0xfff}\n"						\
	"jnz 996f\n"								\
	"995: nop\n"								\
	"996:\n"

/*
 * An ELF note of owner "coz" and type 1, with seven 32-bit words: the kind, then the distance from
 * each word to the name, the count and the four nops. "?" discards it along with its function.
 */
#define COZ_NOTE								\
	".pushsection .note.coz, \"a?\", @note\n"				\
	".balign 4\n"								\
	".long 4, 28, 1\n"							\
	".asciz \"coz\"\n"							\
	".long %c[coz_kind], %c[coz_name] - ., " COZ_COUNT " - .\n"		\
	".long 992b - ., 993b - ., 994b - ., 995b - .\n"			\
	".popsection"

/* A function, so that the one slow instruction of a mark belongs to a line of this file. */
extern __inline __attribute((__gnu_inline__, __always_inline__))
unsigned int coz_count_visit(unsigned int *coz_count)
{
	return __atomic_add_fetch(coz_count, 1, __ATOMIC_RELAXED);
}

#define COZ_MARK(kind, name)							\
	do {									\
		unsigned int *coz_count;					\
										\
		__asm__(COZ_FIND_COUNT : "=r"(coz_count)			\
			: [coz_kind] "i"(kind), [coz_name] "i"(name));		\
		__asm__ __volatile__(COZ_NOPS COZ_NOTE :			\
			: "r"(coz_count_visit(coz_count)),			\
			  [coz_kind] "i"(kind), [coz_name] "i"(name)		\
			: "cc", "memory");					\
	} while (0)

#else

#define COZ_MARK(kind, name) ((void)(kind), (void)sizeof(name))

#endif
#endif
