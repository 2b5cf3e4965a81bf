/* SPDX-License-Identifier: GPL-2.0 */
/* The memory of a JVM with one compiled method, Cart.handle, that has Cart.price inlined. PLAIN has no flags. */
.macro string text
	.quad 9f
	.pushsection .text, 1
9:	.asciz "\text"
	.popsection
.endm
.macro field type, name, value, static=0
	string \type
	string \name
	.quad \static, \value
.endm
.macro type name, size
	string \name
	.quad \size
.endm
.macro symbol text
	.short 2f - 1f
1:	.ascii "\text"
2:
.endm
.macro method name_index
	.quad . + 8
	.quad pool
	.short \name_index, 0, 1, 0
	.byte 0x0a, 0xff, 8, 200, 1, 0, 0, 0
.endm

	.quad code, fields, 32, 0, 8, 16, 24, 24, types, 16, 0, 8
fields:	field CodeBlob, _size, 0
	field CodeBlob, _header_size, 4
	field CodeBlob, _name, 8
	field CodeBlob, _code_begin, 16
	field CodeBlob, _frame_size, 24
	field CodeBlob, _frame_complete_offset, 28
	field CompiledMethod, _scopes_data_begin, 32
	field nmethod, _metadata_offset, 40
	field nmethod, _scopes_pcs_offset, 44
	field nmethod, _dependencies_offset, 48
	field PcDesc, _pc_offset, 0
	field PcDesc, _scope_decode_offset, 4
	field Method, _constMethod, 0
	field ConstMethod, _constants, 0
	field ConstMethod, _name_index, 8
	field ConstMethod, _code_size, 10
	field ConstMethod, _flags, 12
	field ConstantPool, _pool_holder, 0
	field ConstantPool, _source_file_name_index, 8
	field Klass, _name, 0
	field Symbol, _length, 0
	field Symbol, _body, 2
	field JVMFlag, _name, 0
	field JVMFlag, _addr, 8
	field JVMFlag, flags, flags, 1
	field JVMFlag, numFlags, one, 1
	field Abstract_VM_Version, _vm_major_version, version, 1
	.zero 32
types:	type PcDesc, 8
	type ConstMethod, 16
	type ConstantPool, 16
	type JVMFlag, 16
	.zero 16
flags:	.quad . + 8
	string DebugNonSafepoints
#ifdef PLAIN
	.quad one + 1
#else
	.quad one
#endif
one:	.quad 1
version:
	.quad 17
handle:	method 1
price:	method 2
pool:	.quad class, 3, 0, first, second, file
class:	.quad . + 8
	symbol Cart
first:	symbol handle
second:	symbol price
file:	symbol Cart.java

	.org 4096 + 16
blob:	.long end - blob, 64
	string nmethod
	.quad code
	.long 4, 12
	.quad scopes
	.long metadata - blob, pcs - blob, end - blob
	.org blob + 64
code:	.fill 8, 1, 0x90
1:	.fill 24, 1, 0x90
	test %eax, (%r10)
	jl 1b
	.org code + 64, 0x90
metadata:
	.quad handle, price
scopes:	.byte 0, 0, 1, 2, 0, 0, 1, 2, 1, 5, 2, 6, 1
pcs:
#ifndef PLAIN
	.long 30, 1	/* this gives the loop of price to its caller, as C2 may */
#endif
	.long 32, 9, 48, 9, 56, 5
end:
