// SPDX-License-Identifier: GPL-2.0
/*
 * The example of `make demo`: an audio recorder. One thread filters a block of samples, encrypts it
 * and writes it to standard output. Another checks the archive for damage in the background.
 *
 * The check burns the most CPU, but nothing waits for it, and on two CPUs it has one to itself.
 * The filter burns less, and every record waits for it.
 */
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>

#define SAMPLES		(1 << 16)
#define ARCHIVE_BYTES	(1 << 20)
#define FILTER_PASSES	2

static uint16_t block[SAMPLES];
static uint16_t record[SAMPLES];

uint8_t archive[ARCHIVE_BYTES];
atomic_uint archive_checksum;

static void *check_archive(void *unused)
{
	for (;;) {
		uint32_t hash = 2166136261;

		for (size_t i = 0; i < ARCHIVE_BYTES; i++)
			hash = hash * 16777619 ^ archive[i];
		archive_checksum = hash;
	}
	return unused;
}

static void filter(void)
{
	uint32_t level = 1;

	for (size_t i = 0; i < SAMPLES; i++)
		block[i] = level = level * 40503 + block[i];
}

static void encrypt(void)
{
	uint32_t key = 2463534242;

	for (size_t i = 0; i < SAMPLES; i++)
		record[i] = key = key * 1664525 + block[i];
}

__attribute__((noipa)) void save_record(void)
{
	if (fwrite(record, sizeof(record), 1, stdout) != 1)
		err(1, "cannot save a record");
}

int main(void)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, check_archive, NULL))
		errx(1, "cannot start a thread");

	for (;;) {
		for (int pass = 0; pass < FILTER_PASSES; pass++)
			filter();
		encrypt();
		save_record();
	}
}
