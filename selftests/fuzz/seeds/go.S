/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The least of a Go program, in the format of Go 1.18 if OLD is defined, and else of 1.20.
 * main.main is at line 10 of /app/main.go. At line 11 it inlines main.outer, and at line 20 that
 * inlines main.inner[go.shape.int], whose code is line 30 of /go/src/sort/sort.go.
 */
	.text
	.globl _start
_start:	cmp 16(%r14), %rsp
	jbe 1f
	push %rbp
	nop			/* the site of main.outer, at 7 */
	nop			/* that of main.inner, at 8 */
	inc %rax
	pop %rbp
	ret
1:	jmp _start
switch:	mov %rdx, %r14
	call *%rdi
	mov 192(%rbx), %rax
	mov 56(%rax), %rsp
	ret
last:	ud2
spare:	jmp _start		/* a wrapper of the same name */
end:

	.macro function entry, name, sizes, files, lines, calls, kind, flags
	.long \entry - _start, \name - names, 0, 0, \sizes - runs, \files - runs, \lines - runs, 3, 0
#ifndef OLD
	.long 10
#endif
	.byte \kind, \flags, 0, 4
	.long 0, 0, \calls - runs, -1, -1, -1, 0
	.endm

	.macro inlined name, site
#ifdef OLD
	.long 0, 0, 0, \name - names, \site
#else
	.long 0, \name - names, \site, 0
#endif
	.endm

	.section .gopclntab, "a"
#ifdef OLD
header:	.long 0xfffffff0
#else
header:	.long 0xfffffff1
#endif
	.byte 0, 0, 1, 8
	.quad 4, 3, 0, names - header, units - header, files - header, runs - header, index - header
names:	.asciz "main.main"
outer:	.asciz "main.outer"
inner:	.asciz "main.inner[go.shape.int]"
system:	.asciz "runtime.systemstack"
main:	.asciz "runtime.main"
units:	.long 0, sort - files, proc - files
files:	.asciz "/app/main.go"
sort:	.asciz "/go/src/sort/sort.go"
proc:	.asciz "/go/src/runtime/proc.go"

	/* Twice the rise from the value before, or one less than twice the fall; then a length. */
runs:	.byte 0
sizes:	.byte 2, 7, 16, 6, 15, 3, 0
places:	.byte 2, 9, 2, 3, 1, 4, 0
lines:	.byte 22, 7, 2, 1, 18, 1, 20, 3, 39, 4, 0
calls:	.byte 0, 8, 2, 1, 2, 3, 3, 4, 0
zero:	.byte 2, 17, 0
two:	.byte 6, 17, 0

index:	.long 0, 1f - index, switch - _start, 2f - index, last - _start, 3f - index
	.long spare - _start, 4f - index, end - _start
1:	function _start, names, sizes, places, lines, calls, 0, 0
2:	function switch, system, zero, two, two, runs, 19, 2
3:	function last, main, zero, two, two, runs, 17, 1
4:	function spare, names, zero, two, two, runs, 21, 0
data:	inlined outer, 7
	inlined inner, 8

	.section .go.buildinfo, "aw"
	.ascii "path\tapp\nmod\tapp\t(devel)\t\ndep\tlib\tv1.0.0\n=>\t../lib\t(devel)\t\n"

	.section .noptrdata, "aw"
	.quad header, names, units - names, units - names, units
	.fill 17, 8
	.quad _start
	.fill 15, 8
	.quad data, 0, data
