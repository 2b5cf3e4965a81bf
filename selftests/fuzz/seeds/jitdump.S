/* SPDX-License-Identifier: GPL-2.0 */
/* A jitdump as V8 writes it, with price inlined through total into handle; and then that script. */
.macro begin type
1:	.long \type, 2f - 1b
	.quad 0
.endm
.macro load address, name
	begin 0
	.long 1, 1
	.quad \address, \address, 32, 0
	.asciz "\name"
	.zero 32
2:
.endm
.macro line address, line, column, file
	.quad \address + 64
	.long \line, \column
	.asciz "\file"
.endm
.macro baseline address, line, name
	begin 2
	.quad \address, 1
	line \address, \line, 30, "/srv/shop/lib/cart.js"
2:	load \address, "JS:^\name /srv/shop/lib/cart.js:\line:15"
.endm

	.long 0x4a695444, 1, 40, 62, 0, 1
	.quad 0, 0
	baseline 0x1000, 1, price
	baseline 0x1100, 2, total
	begin 2
	.quad 0x1200, 2
	line 0x1200, 3, 16, "/srv/shop/lib/cart.js"
	line 0x1210, 1, 20, "\1\0\0\0\0\0\0\0\2\2\2\2\2\2\2\2rt.js"
	.zero 3
2:	load 0x1200, "JS:*handle /srv/shop/lib/cart.js:3:16"
	begin 1
	.long 1, 1
	.quad 0x1300, 0x1200, 0x1300, 32, 0
2:	begin 3
2:	.ascii "function price() { return 1 + 1; }\n"
	.ascii "function total() { price();      }\n"
	.ascii "function handle() { total();     }\n"
