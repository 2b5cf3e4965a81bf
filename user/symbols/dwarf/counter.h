/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An unrolled loop's counter is no longer stepped in each pass. So DWARF gives it a new formula for
 * each, such as 0, 1 and 2, or %rsi, %rsi + 1 and %rsi + 2.
 */
#ifndef SYMBOLS_DWARF_COUNTER_H
#define SYMBOLS_DWARF_COUNTER_H

#include "symbols/dwarf/inline_tree.h"

/*
 * Whether a variable steps like that between two addresses, both in its scope. It must be one of
 * @host or of its callers, and not be declared on @except_line.
 */
bool counter_steps(const struct instance *host, unsigned int except_line, Dwarf_Addr from,
		   Dwarf_Addr to);

#endif
