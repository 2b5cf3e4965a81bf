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

static void call(void *(*body)(void *unused))
{
	body(NULL);
}

DEFINE_FRAME(frame30, call)
DEFINE_FRAME(frame29, frame30)
DEFINE_FRAME(frame28, frame29)
DEFINE_FRAME(frame27, frame28)
DEFINE_FRAME(frame26, frame27)
DEFINE_FRAME(frame25, frame26)
DEFINE_FRAME(frame24, frame25)
DEFINE_FRAME(frame23, frame24)
DEFINE_FRAME(frame22, frame23)
DEFINE_FRAME(frame21, frame22)
DEFINE_FRAME(frame20, frame21)
DEFINE_FRAME(frame19, frame20)
DEFINE_FRAME(frame18, frame19)
DEFINE_FRAME(frame17, frame18)
DEFINE_FRAME(frame16, frame17)
DEFINE_FRAME(frame15, frame16)
DEFINE_FRAME(frame14, frame15)
DEFINE_FRAME(frame13, frame14)
DEFINE_FRAME(frame12, frame13)
DEFINE_FRAME(frame11, frame12)
DEFINE_FRAME(frame10, frame11)
DEFINE_FRAME(frame9, frame10)
DEFINE_FRAME(frame8, frame9)
DEFINE_FRAME(frame7, frame8)
DEFINE_FRAME(frame6, frame7)
DEFINE_FRAME(frame5, frame6)
DEFINE_FRAME(frame4, frame5)
DEFINE_FRAME(frame3, frame4)
DEFINE_FRAME(frame2, frame3)
DEFINE_FRAME(frame1, frame2)

void stacks_descend(void *(*body)(void *unused))
{
	frame1(body);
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
