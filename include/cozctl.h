/* SPDX-License-Identifier: MIT */
/*
 * libcozctl: record and query causal profiles and traces. Build with: pkg-config --cflags --libs cozctl
 *
 * Open a client, begin a session from a config and an output, then start, stop, read and wait.
 * For that the module must be loaded, and the caller needs CAP_SYS_ADMIN.
 *
 * Errors. A function that returns int gives 0 or a negative errno, unless it says otherwise, and
 * cozctl_last_error() then has the words. Besides those that each function lists:
 *
 *	EINVAL	a wrong argument or setting	EPERM	no CAP_SYS_ADMIN
 *	ENOENT	a name that isn't there		ENODEV	no module, or one of another ABI
 *	EBUSY	another session's target	EBADMSG	a damaged file
 *	EIO	anything else
 *
 * Structures. Zero one and set its @size, as `{ .size = sizeof(x), ... }` does. Zero is every
 * field's default. Later versions only add fields, at the end; one that this version doesn't know
 * must be zero. Lists of strings end with NULL, and may be NULL. The library copies what it keeps.
 *
 * Threads. Any thread may call any function, but nothing may use a handle while it is being closed.
 * Each session records on a thread of its own, with every signal blocked. The library prints
 * only where it is told to, exits only by aborting when memory runs out, and leaves signal settings
 * alone. A process can't profile itself. A child that it forks must not use its handles, and keeps
 * its sessions open until the child's exec.
 */
#ifndef COZCTL_H
#define COZCTL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cozctl_client;
struct cozctl_session;

/* As a timeout. 0 only looks. */
#define COZCTL_FOREVER (-1)

/* The library's release, such as "1.2.3". */
const char *cozctl_version(void);

/* The ABI version that it needs of the module. */
uint32_t cozctl_abi_version(void);

/*
 * The cause of this thread's last failure, and often a remedy on further lines. It may quote a
 * target's bytes, so escape it for a terminal. Never NULL; valid until the thread's next failure.
 */
const char *cozctl_last_error(void);

/* The client */

struct cozctl_client_options {
	size_t size;
};

/* @options may be NULL. The module is not needed yet, and an idle client doesn't keep it loaded. */
int cozctl_client_open(const struct cozctl_client_options *options, struct cozctl_client **client);

/* Closes those of its sessions that are still open, too. Takes NULL. */
void cozctl_client_close(struct cozctl_client *client);

/* Any session on the machine, by its ID. These work in the initial network namespace only. */

enum cozctl_ability {
	COZCTL_CAN_PROBE = 1 << 0,
	COZCTL_CAN_PROBE_SYSCALLS = 1 << 1,
	COZCTL_CAN_WALK_STACKS = 1 << 2,
	COZCTL_CAN_FOLLOW_CGROUPS = 1 << 3
};

struct cozctl_module_info {
	size_t size;
	char version[64];
	uint32_t abi_version;
	uint32_t abilities;		/* enum cozctl_ability */
};

/* A session goes through these in order, and may skip any but the first and the last. */
enum cozctl_state {
	COZCTL_PREPARING,
	COZCTL_DEFERRED,
	COZCTL_RECORDING,
	COZCTL_STOPPING,
	COZCTL_ENDED
};

struct cozctl_session_info {
	size_t size;
	uint32_t id;
	uint32_t state;			/* enum cozctl_state */
	uint32_t agent_pid;		/* of the process that began it */
	uint32_t members;		/* live threads */
	uint64_t experiments;		/* begun */
	uint64_t samples;
	uint64_t lost_samples;		/* for lack of room */
	uint64_t missed_members;	/* threads that could not be followed */
	uint64_t lost_events;		/* forks, execs and exits that were not announced */
};

struct cozctl_result {
	size_t size;
	uint64_t experiments;		/* written to the profile */
	char summary[512];		/* after a success: what was written, and where */
};

int cozctl_client_query_module(struct cozctl_client *client, struct cozctl_module_info *info);

/* Calls @visit for each open session. If that returns other than 0, so does this, at once. */
int cozctl_client_query_sessions(struct cozctl_client *client,
				 int (*visit)(const struct cozctl_session_info *info, void *data),
				 void *data);

/* Neither waits, and each is harmless twice or after the end. ENOENT: no session has had @id. */
int cozctl_client_start(struct cozctl_client *client, uint32_t id);
int cozctl_client_stop(struct cozctl_client *client, uint32_t id);

/*
 * Waits until the session has ended, if it hasn't, and returns what cozctl_session_wait() gives its
 * owner. @result may be NULL. ETIMEDOUT: it runs on. EOWNERDEAD: its owner was killed. ESTALE: so
 * many have ended since that it is forgotten. ENOENT: no session has had @id.
 */
int cozctl_client_wait(struct cozctl_client *client, uint32_t id, int64_t timeout_ms,
		       struct cozctl_result *result);

/* Sessions of one's own */

enum cozctl_granularity {
	COZCTL_BY_DEFAULT,
	COZCTL_BY_LINE,
	COZCTL_BY_FUNCTION
};

/* A field means what the option of cozctl with that name does. */
struct cozctl_config {
	size_t size;

	/* What to profile: @pids, or a @command, or what @all, @cgroup and @comm choose. */
	const pid_t *pids;
	size_t nr_pids;
	const char *const *command;
	const char *user;
	const char *cgroup;
	const char *const *comm;
	const char *const *exclude;
	uint32_t repeat;
	bool all;

	bool defer;
	bool until_confident;
	bool end_to_end;
	uint64_t duration_ns;		/* counted from the start */
	double max_slowdown;		/* percent; 0 is the default, and INFINITY none */

	const char *const *progress;
	const char *const *latency;
	const char *const *source_scope;
	const char *const *binary_scope;
	const char *const *debug_dirs;
	const char *fixed_line;
	const char *fixed_function;
	const uint32_t *speedups;	/* percent */
	size_t nr_speedups;
	uint32_t granularity;		/* enum cozctl_granularity */
	uint32_t fixed_speedup;
	uint32_t seed;
	bool has_fixed_speedup;
	bool has_seed;
	bool system_trace;		/* needs @trace */
	bool record_command;
	const char *trace;
	const char *const *what_if;
	bool no_pause;
	uint8_t reserved[7];
};

/* Set @path or @write. */
struct cozctl_output {
	size_t size;
	const char *path;		/* a profile to append to; "-" is standard output */

	/*
	 * Takes whole lines of JSON, and returns 0 or a negative errno. Records wait in memory for
	 * cozctl_session_read(), and the session's thread passes on the rest as it ends. Calls
	 * never overlap, and must not read, wait for or close the session.
	 */
	int (*write)(const char *records, size_t length, void *data);
	void *data;
};

enum cozctl_ending {
	COZCTL_END_STOPPED,		/* by request or by a failure, if at all */
	COZCTL_END_EXITED,
	COZCTL_END_DURATION,
	COZCTL_END_SETTLED,		/* this and the next only with until_confident */
	COZCTL_END_RATE_LIMITED,
	COZCTL_END_NO_POINTS
};

struct cozctl_progress {
	size_t size;
	uint64_t elapsed_ns;		/* since the start */
	uint64_t experiments;		/* written */
	uint64_t visits;		/* to all points */
	uint32_t ending;		/* enum cozctl_ending */
	uint32_t reserved;
};

/*
 * Each may be NULL. They run on the session's thread, perhaps before cozctl_session_begin() has
 * returned. They should be quick, and must not wait for or close the session.
 */
struct cozctl_observer {
	size_t size;
	void *data;
	void (*deferred)(uint32_t id, void *data);	/* it is ready, and awaits its start */
	void (*progress)(const struct cozctl_progress *progress, void *data);
	void (*note)(const char *text, void *data);
	void (*warning)(const char *text, void *data);
};

/*
 * Returns without waiting for the session to get ready. It fails only if an argument is wrong in
 * itself: any other refusal shows in cozctl_session_wait(). @observer may be NULL.
 *
 * A command is a child of the caller, with its environment, descriptors and signal settings as they
 * are now. It runs once the session is ready, deferred or not, and is never signalled.
 */
int cozctl_session_begin(struct cozctl_client *client, const struct cozctl_config *config,
			 const struct cozctl_output *output, const struct cozctl_observer *observer,
			 struct cozctl_session **begun);

/* 0 if it was refused before it had one. */
uint32_t cozctl_session_id(const struct cozctl_session *session);

/* For poll(): readable once the session has ended. Don't read or close it. */
int cozctl_session_fd(const struct cozctl_session *session);

/* Starts a deferred session, even one that isn't ready yet. Does nothing to any other. */
int cozctl_session_start(struct cozctl_session *session);

/* Asks it to end, and doesn't wait. Harmless at any time, and safe in a signal handler. */
void cozctl_session_stop(struct cozctl_session *session);

/*
 * Passes the records that it hasn't had yet, if any, to the output's @write. If that fails, its
 * error is returned and they are kept. Otherwise the errors are, in this order:
 */
#define COZCTL_WRITING_TO_FILE	(-95)	/* -EOPNOTSUPP */
#define COZCTL_ALREADY_STOPPED	(-114)	/* -EALREADY: it has ended, and @write has had them all */
int cozctl_session_read(struct cozctl_session *session);

/*
 * Waits until the session has ended and its output is complete. Returns its first error, each time
 * that it is asked; a profile with no experiment is one (with @no_pause: with no visit), and so is
 * a file that was deleted or replaced meanwhile. ECANCELED: it ended while still deferred.
 * ETIMEDOUT: it runs on.
 */
int cozctl_session_wait(struct cozctl_session *session, int64_t timeout_ms);

/* So far, or in all. */
int cozctl_session_progress(struct cozctl_session *session, struct cozctl_progress *progress);

/* Once the session has ended: the pid of its command if that is still running, and else 0. */
pid_t cozctl_session_survivor(struct cozctl_session *session);

struct cozctl_command_result {
	size_t size;
	int32_t status;			/* the last run's, as a shell would give it */
	uint32_t runs;			/* 0 if it never ran */
};

/* Waits for the session, then for its command (EINVAL: none). SIGCHLD must not be ignored. */
int cozctl_session_wait_command(struct cozctl_session *session,
				struct cozctl_command_result *result);

/* Stops it, waits for it and frees it. A command that runs on is yours to reap. Takes NULL. */
void cozctl_session_close(struct cozctl_session *session);

/*
 * A client of Perfetto's tracing service, traced. It needs no module, and has no thread: the
 * output's @write runs within these calls, never twice at once, and must not make any of them.
 *
 *	ECONNREFUSED	no service		ETIMEDOUT	no answer in time
 *	ECONNRESET	it has gone		EBADMSG		it sent nonsense
 *
 * After the last two, the client can only be closed.
 */

struct cozctl_traced;
struct cozctl_tracing;

struct cozctl_traced_options {
	size_t size;
	const char *socket;		/* default: $PERFETTO_CONSUMER_SOCK_NAME, or the usual place */
	const int *connection;		/* instead: a descriptor to take over, even on failure */
	int64_t timeout_ms;		/* for each answer that is due at once; default 10 s */
};

/* @options may be NULL. */
int cozctl_traced_open(const struct cozctl_traced_options *options, struct cozctl_traced **opened);

/* Disconnects, which drops a running session and its data, and frees its sessions. Takes NULL. */
void cozctl_traced_close(struct cozctl_traced *traced);

struct cozctl_data_source {
	size_t size;
	const char *name;
	const char *producer;
};

/* Calls @visit for each data source. If that returns other than 0, so does this, at once. */
int cozctl_traced_query(struct cozctl_traced *traced,
			int (*visit)(const struct cozctl_data_source *source, void *data), void *data);

struct cozctl_trace_config {
	size_t size;
	const void *proto;		/* a binary TraceConfig; default: the scheduler's events */
	size_t proto_size;
	uint32_t duration_ms;		/* counted from the start; if set, overrides @proto's */
	bool defer;			/* likewise */
	bool record_command;		/* without @proto: list every process, with its arguments */
	uint8_t reserved[2];
};

/*
 * Returns at once; the service's refusal shows in the wait. The output's @write takes whole packets,
 * which joined are a trace. With its @path, the service writes that file, which must be new, empty
 * or a trace of cozctl's. Set neither if @proto has an output_path. EBUSY: the client's last
 * session has not ended.
 */
int cozctl_traced_trace(struct cozctl_traced *traced, const struct cozctl_trace_config *config,
			const struct cozctl_output *output, struct cozctl_tracing **begun);

/* Starts a deferred session, and returns once it records. Does nothing to any other. */
int cozctl_tracing_start(struct cozctl_tracing *session);

/* Asks it to end, and doesn't wait. Harmless at any time. */
void cozctl_tracing_stop(struct cozctl_tracing *session);

/*
 * Passes the packets so far to @write; a failure of that ends the session. Otherwise the errors
 * are COZCTL_WRITING_TO_FILE and then COZCTL_ALREADY_STOPPED, after which a wait has the result.
 */
int cozctl_tracing_read(struct cozctl_tracing *session);

/*
 * Waits until the session has ended and @write has had all its packets. Returns its first error,
 * each time that it is asked. ETIMEDOUT: it runs on.
 */
int cozctl_tracing_wait(struct cozctl_tracing *session, int64_t timeout_ms);

/* Stops it, waits for it for as long as the client's timeout, and frees it. Takes NULL. */
void cozctl_tracing_close(struct cozctl_tracing *session);

/* Querying a profile or a trace with SQL. This needs neither the module nor any privilege. */

struct cozctl_processor;
struct cozctl_rows;

/* A column has the last of these that any of its values needs. */
enum cozctl_type {
	COZCTL_NULL,
	COZCTL_INTEGER,
	COZCTL_REAL,
	COZCTL_TEXT
};

/* Of the three arrays, only that of @type is set. All of it lasts until the rows are freed. */
struct cozctl_column {
	size_t size;
	const char *name;
	size_t nr_rows;
	uint32_t type;			/* enum cozctl_type */
	uint32_t reserved;
	const bool *is_null;		/* where true, the value is 0 or NULL */
	const int64_t *integers;
	const double *reals;
	const char *const *texts;
};

/* @bytes is a profile or a trace, perhaps gzipped, and isn't kept. EBADMSG: empty or damaged. */
int cozctl_processor_open(const void *bytes, size_t size, struct cozctl_processor **opened);

/* A list of sentences on what was cut off, or not understood. It lasts as long as @processor. */
const char *const *cozctl_processor_notes(const struct cozctl_processor *processor);

/* One SQLite query, over the tables of `cozctl query`. EINVAL: the SQL is wrong. */
int cozctl_processor_query(struct cozctl_processor *processor, const char *sql,
			   struct cozctl_rows **rows);

/* Its rows outlive it. Takes NULL. */
void cozctl_processor_close(struct cozctl_processor *processor);

size_t cozctl_rows_columns(const struct cozctl_rows *rows);
int cozctl_rows_column(const struct cozctl_rows *rows, size_t index, struct cozctl_column *column);

/* Takes NULL. */
void cozctl_rows_free(struct cozctl_rows *rows);

/*
 * The subcommands that print an answer. Each function does the work of the one that it is named
 * after, on the calling thread, and a field means what the option with that name does. Only
 * cozctl_points() needs the module and CAP_SYS_ADMIN.
 *
 * A list of files must have at least one. They may be gzipped, and "-" is standard input.
 */

/* Tables and pages are for people, and change between releases. The others only grow. */
enum cozctl_format {
	COZCTL_AS_DEFAULT,		/* the first that the function lists */
	COZCTL_AS_TABLE,		/* on a terminal, fitted to it and in colour */
	COZCTL_AS_JSON,
	COZCTL_AS_CSV,
	COZCTL_AS_HTML,
	COZCTL_AS_V1,			/* this and the rest: those of `cozctl export` */
	COZCTL_AS_COZ,
	COZCTL_AS_COZ_JSON,
	COZCTL_AS_PERFETTO
};

/* Where an answer goes, and in what form. Set @stream or @path. EIO: it could not be written. */
struct cozctl_printer {
	size_t size;
	FILE *stream;			/* flushed after a success; a failure may leave a part in it */

	/*
	 * Written only once the answer is whole; "-" is standard output. A file that isn't empty is
	 * refused, except that a page replaces an earlier page.
	 */
	const char *path;

	FILE *notes;			/* for what the files lack, if the answer doesn't say; or NULL */
	uint32_t format;		/* enum cozctl_format */
	uint32_t reserved;
};

struct cozctl_report_config {
	size_t size;
	const char *point;		/* ENOENT: the profiles have none of that name */
	const char *const *source_map;

	/* Once a page is written, this is told each source file that it quotes. May be NULL. */
	void (*quoted)(const char *path, void *data);
	void *data;

	uint32_t top;
	bool no_source;
	uint8_t reserved[3];
};

/*
 * As TABLE, JSON or HTML. @config may be NULL. EIO: there is too little to rank; a @stream has
 * the JSON even then, or the table of any critical path.
 */
int cozctl_report(const char *const *files, const struct cozctl_report_config *config,
		  const struct cozctl_printer *printer);

/* Compares two lists of files, as TABLE or JSON. EIO: they have no measured point in common. */
int cozctl_diff(const char *const *before, const char *const *after,
		const struct cozctl_printer *printer);

/* As V1, COZ, COZ_JSON or PERFETTO. EIO: the files hold no run. */
int cozctl_export(const char *const *files, const struct cozctl_printer *printer);

/* As TABLE, JSON or CSV. One of the files may be a trace. EINVAL: the SQL is wrong. */
int cozctl_query(const char *sql, const char *const *files, const struct cozctl_printer *printer);

struct cozctl_points_config {
	size_t size;
	const pid_t *pids;		/* at least one */
	size_t nr_pids;
	uint64_t duration_ns;		/* from 0.5 to 600 s; default 3 s */
};

/*
 * Watches for a little over the duration. As TABLE or JSON. ENOENT: no such process, or no point.
 */
int cozctl_points(const struct cozctl_points_config *config,
		  const struct cozctl_printer *printer);

struct cozctl_doctor_config {
	size_t size;
	const pid_t *pids;		/* to check besides the machine */
	size_t nr_pids;
	const char *const *debug_dirs;
};

/* As TABLE or JSON. @config may be NULL. Returns 1, which is no error, if a check has failed. */
int cozctl_doctor(const struct cozctl_doctor_config *config,
		  const struct cozctl_printer *printer);

#ifdef __cplusplus
}
#endif

#endif
