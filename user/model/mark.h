/* SPDX-License-Identifier: GPL-2.0 */
/* A mark of coz.h has several nops to probe, each passed more seldom than the last. */
#ifndef MODEL_MARK_H
#define MODEL_MARK_H

#define MARK_LEVELS	4

/* Level n's nop is passed once in 1 << (n * MARK_LEVEL_BITS) visits. */
#define MARK_LEVEL_BITS	4

#endif
