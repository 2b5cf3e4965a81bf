// SPDX-License-Identifier: GPL-2.0
#include "paths.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "session.h"
#include "support.h"

#define MAX_STEPS	8192

struct path path_follow(int session)
{
	struct path path = { .session = session, .rings = rings_map(session) };

	path.steps = malloc(MAX_STEPS * sizeof(*path.steps));
	REQUIRE(path.steps);
	session_follow_path(session);
	return path;
}

void path_close(struct path *path)
{
	munmap(path->rings.memory, (size_t)path->rings.info.nr_rings * path->rings.info.ring_stride);
	close(path->session);
}

void path_read(struct path *path)
{
	union sample sample;
	const struct coz_sample *fields = &sample.fields;

	for (path->count = 0; rings_next(&path->rings, &sample); path->count++) {
		REQUIRE(path->count < MAX_STEPS);
		path->steps[path->count] = (struct step){
			.link = fields->link,
			.time = fields->time,
			.frame = fields->nr_frames ? user_frame(&sample) : 0,
			.weight_ns = fields->weight_ns,
			.tid = fields->tid,
			.syscall = fields->syscall,
			.flags = fields->flags,
			.quota = fields->quota,
		};
	}
	REQUIRE(!session_status(path->session).lost_samples);
}

const struct step *path_find(const struct path *path, uint64_t id)
{
	for (size_t i = 0; i < path->count; i++)
		if (path->steps[i].link.id == id)
			return &path->steps[i];
	return NULL;
}

static int64_t waited(const struct step *step, const struct worker *worker, enum coz_wait wait)
{
	if (step->link.type != COZ_TYPE_WAIT || step->link.wait != wait || step->tid != worker->tid)
		return 0;
	return MAX(step->time - step->link.began, step->weight_ns);
}

int64_t path_waited(const struct path *path, const struct worker *worker, enum coz_wait wait)
{
	int64_t sum = 0;

	for (size_t i = 0; i < path->count; i++)
		sum += waited(&path->steps[i], worker, wait);
	return sum;
}

const struct step *path_longest(const struct path *path, const struct worker *worker,
				enum coz_wait wait)
{
	const struct step *longest = NULL;

	for (size_t i = 0; i < path->count; i++)
		if (waited(&path->steps[i], worker, wait) >
		    (longest ? waited(longest, worker, wait) : 0))
			longest = &path->steps[i];
	return longest;
}

void path_speed_up_waits(const struct path *path, uint32_t waits, int speedup_percent)
{
	struct coz_experiment experiment = {
		.selector.flags = COZ_SELECT_ANY_CODE | COZ_SELECT_ONLY_WAITS,
		.selector.waits = waits,
		.speedup = COZ_SPEEDUP_SCALE * speedup_percent / 100,
		.deadline_ns = COZ_MAX_DEADLINE_NS,
		.window_point = COZ_NO_WINDOW_POINT,
	};

	REQUIRE(try_ioctl(path->session, COZ_IOC_BEGIN, &experiment) == 0);
}
