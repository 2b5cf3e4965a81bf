/* SPDX-License-Identifier: GPL-2.0 */
/*
 * QEMU drops the translation of an instruction just before a store changes it. Another CPU's thread
 * can translate the old bytes again in between, and keep them. Linux patches its text through an
 * int3, and panics if that still traps afterwards.
 */

#define INT3_OPCODE 0xcc

/* If the int3 that is about to trap is no longer in memory, runs what is there now. */
static void restart_if_int3_is_stale(CPUX86State *env, int vector, int length)
{
	tb_page_addr_t address;
	void *opcode;

	if (vector != EXCP03_INT3 || length != 1)
		return;
	address = get_page_addr_code_hostp(env, env->segs[R_CS].base + env->eip, &opcode);
	if (address == -1 || qatomic_read((uint8_t *)opcode) == INT3_OPCODE)
		return;
	tb_invalidate_phys_range(address, address);
	cpu_loop_exit_noexc(env_cpu(env));
}
