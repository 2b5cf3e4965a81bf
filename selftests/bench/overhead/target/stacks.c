// SPDX-License-Identifier: GPL-2.0
#include "stacks.h"

#include "../../workload/work.h"

#include <stdlib.h>

#define BRANCHES	24
#define LEAF_US		1000

/* The empty statement keeps the call from becoming a jump, which would leave no frame. */
#define DEFINE_FRAME(name, callee)					\
static __attribute__((noipa)) void name(void *(*body)(void *unused))	\
{									\
	callee(body);							\
	asm volatile("");						\
}

#define DEFINE_FIVE_FRAMES(name, callee)	\
	DEFINE_FRAME(name##4, callee)		\
	DEFINE_FRAME(name##3, name##4)		\
	DEFINE_FRAME(name##2, name##3)		\
	DEFINE_FRAME(name##1, name##2)		\
	DEFINE_FRAME(name, name##1)

static void call(void *(*body)(void *unused))
{
	body(NULL);
}

DEFINE_FIVE_FRAMES(sixth, call)
DEFINE_FIVE_FRAMES(fifth, sixth)
DEFINE_FIVE_FRAMES(fourth, fifth)
DEFINE_FIVE_FRAMES(third, fourth)
DEFINE_FIVE_FRAMES(second, third)
DEFINE_FIVE_FRAMES(first, second)

void stacks_descend(void *(*body)(void *unused))
{
	first(body);
}

static void branch(long path, int levels);

static __attribute__((noipa)) void go_left(long path, int levels)
{
	branch(path, levels);
	asm volatile("");
}

static __attribute__((noipa)) void go_right(long path, int levels)
{
	branch(path, levels);
	asm volatile("");
}

static void branch(long path, int levels)
{
	if (!levels)
		work_hot(LEAF_US);
	else if (path % 2)
		go_left(path / 2, levels - 1);
	else
		go_right(path / 2, levels - 1);
}

void stacks_branch(void)
{
	for (;;) {
		branch(random(), BRANCHES);
		work_cold(LEAF_US);
		work_done();
	}
}
