// SPDX-License-Identifier: GPL-2.0
#include "bytes.h"

#include <unistd.h>

void send_byte(int fd)
{
	if (write(fd, "", 1) != 1)
		_exit(1);
}

void receive_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		_exit(1);
}
