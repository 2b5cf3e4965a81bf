// SPDX-License-Identifier: GPL-2.0
#include <cozctl.h>

#include "checkup/machine.h"
#include "checkup/process.h"
#include "library/boundary.h"
#include "library/printer.h"
#include "view/checkup.h"
#include "view/json.h"

int cozctl_doctor(const struct cozctl_doctor_config *config, const struct cozctl_printer *printer)
{
	g_autoptr(GArray) processes = checkup_processes_new();
	g_autoptr(GArray) findings = findings_new();
	struct cozctl_doctor_config given = { 0 };
	g_autoptr(GError) error = NULL;
	struct printer ours;

	if ((config && !boundary_copy_in(&given, sizeof(given), config, "config", &error)) ||
	    !boundary_check_pids(given.pids, given.nr_pids, &error) ||
	    !printer_open(&ours, printer, PRINTER_FORMATS(COZCTL_AS_TABLE, COZCTL_AS_JSON), &error))
		return boundary_error(error);
	checkup_machine(findings);
	for (size_t i = 0; i < given.nr_pids; i++)
		checkup_process(given.pids[i], given.debug_dirs, processes, findings);
	if (ours.format == COZCTL_AS_JSON)
		view_json_print(ours.terminal.out, view_checkup_json(findings, processes));
	else
		view_checkup(&ours.terminal, findings, processes);
	return printer_close(&ours, NULL) ?: !findings_all_pass(findings);
}
