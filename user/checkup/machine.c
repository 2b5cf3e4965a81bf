// SPDX-License-Identifier: GPL-2.0
#include "checkup/machine.h"

#include <coz_version.h>
#include <linux/capability.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "checkup/kernel_options.h"
#include "kernel/netlink.h"
#include "kernel/refusal.h"

#define SECURE_BOOT \
	"/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define EFI_ATTRIBUTES_SIZE	4

/* A file of /proc or /sys, without the white space around it. Empty if it can't be read. */
static char *read_setting(const char *path)
{
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static bool setting_matches(const char *path, const char *pattern)
{
	g_autofree char *text = read_setting(path);

	return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool has_admin_capability(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN));
}

static void check_privileges(GArray *findings)
{
	/* A kernel without user namespaces has no map. */
	if (!setting_matches("/proc/self/uid_map", "^(0 +0 +4294967295)?$"))
		findings_add(findings, "privileges", FINDING_FAILED,
			     "this is a user namespace, whose root the module refuses\n"
			     "Run cozctl as root on the host. It can profile containers from there.");
	else if (!has_admin_capability())
		findings_add(findings, "privileges", FINDING_FAILED,
			     "recording needs root (CAP_SYS_ADMIN)\nRun it as: sudo cozctl ...");
	else
		findings_add(findings, "privileges", FINDING_OK, "CAP_SYS_ADMIN is held");
}

static void explain_absence(GArray *findings, const char *release)
{
	g_autofree char *index = g_strconcat("/lib/modules/", release, "/modules.dep", NULL);

	if (setting_matches(index, "(?m)^(\\S*/)?coz\\.ko[.a-z]*:"))
		findings_add(findings, "module", FINDING_FAILED,
			     "it is installed, but not loaded\nLoad it with: sudo modprobe coz");
	else
		findings_add(findings, "module", FINDING_FAILED,
			     "it is neither loaded nor installed for Linux %s\n"
			     "Install the coz-dkms package and this kernel's headers, then: sudo modprobe coz\n"
			     "Or, in the source folder: make && sudo insmod build/coz.ko", release);
}

static void check_loaded_module(GArray *findings, const char *version)
{
	g_autoptr(GError) error = NULL;

	netlink_close(netlink_open(&error));
	/* check_privileges() tells of a refusal. */
	if (error && error->code != ERROR_DENIED)
		findings_add(findings, "module", FINDING_FAILED, "%s", error->message);
	else if (access(COZ_DEVICE_PATH, F_OK))
		findings_add(findings, "module", FINDING_FAILED, REFUSAL_NO_DEVICE);
	else if (!g_str_equal(version, COZ_RELEASE))
		findings_add(findings, "module", FINDING_WARNING,
			     "version %s is loaded, but cozctl is " COZ_RELEASE "\n" REMEDY_RELOAD,
			     version);
	else
		findings_add(findings, "module", FINDING_OK, "version %s is loaded", version);
}

static bool has_secure_boot(void)
{
	g_autofree char *variable = NULL;
	size_t size;

	return g_file_get_contents(SECURE_BOOT, &variable, &size, NULL) &&
	       size > EFI_ATTRIBUTES_SIZE && variable[EFI_ATTRIBUTES_SIZE];
}

/* Why the kernel may refuse a module that is not signed, or NULL. */
static const char *signature_demand(void)
{
	if (has_secure_boot())
		return "Secure Boot is on";
	if (setting_matches("/sys/kernel/security/lockdown", "\\[(integrity|confidentiality)]"))
		return "the kernel is locked down";
	if (setting_matches("/sys/module/module/parameters/sig_enforce", "Y"))
		return "module signatures are enforced";
	return NULL;
}

static void check_lockdown(GArray *findings, bool is_loaded)
{
	const char *demand = signature_demand();

	if (!is_loaded && setting_matches("/proc/sys/kernel/modules_disabled", "1"))
		findings_add(findings, "lockdown", FINDING_FAILED,
			     "kernel.modules_disabled is set, so no module can be loaded\n"
			     "Reboot, and load coz before that is set.");
	else if (!demand)
		findings_add(findings, "lockdown", FINDING_OK, "modules need no signature");
	else if (is_loaded)
		findings_add(findings, "lockdown", FINDING_OK, "%s, and the module is loaded", demand);
	else
		findings_add(findings, "lockdown", FINDING_WARNING,
			     "%s, so only a signed module will load\n"
			     "DKMS signs it. Enrol its key, and reboot: sudo mokutil --import /var/lib/dkms/mok.pub\n"
			     "Or boot without Secure Boot, lockdown= and module.sig_enforce.", demand);
}

/* The limit's value doesn't matter: the module keeps its own event from being throttled. */
static void check_perf(GArray *findings)
{
	g_autofree char *rate = read_setting("/proc/sys/kernel/perf_event_max_sample_rate");

	if (!*rate)
		findings_add(findings, "perf", FINDING_FAILED,
			     "there is no kernel.perf_event_max_sample_rate\n"
			     "Mount /proc, or boot a kernel built with CONFIG_PERF_EVENTS.");
	else
		findings_add(findings, "perf", FINDING_OK, "perf events are available");
}

void checkup_machine(GArray *findings)
{
	g_autofree char *version = read_setting("/sys/module/coz/version");
	bool is_loaded = *version;
	struct utsname kernel;

	uname(&kernel);
	if (is_loaded)
		check_loaded_module(findings, version);
	else
		explain_absence(findings, kernel.release);
	check_privileges(findings);
	checkup_kernel_options(findings, kernel.release, is_loaded);
	check_lockdown(findings, is_loaded);
	check_perf(findings);
}
