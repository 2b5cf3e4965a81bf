# SPDX-License-Identifier: GPL-2.0
# What this kernel has, for compat.h. Distributions backport, so we ask its headers, not its version.

# coz-has,FEATURE,HEADER,REGEX
coz-headers = $(addsuffix /$(strip $(1)),$(srctree)/include $(srctree)/arch/$(SRCARCH)/include)
coz-has = $(shell grep -qsE '$(strip $(3))' $(call coz-headers,$(2)) && echo -DCOZ_HAS_$(1))

COZ_FEATURES := \
	$(call coz-has,FILE_USER_PATH,		linux/fs.h,		\<file_user_path\>) \
	$(call coz-has,INODE_GET_MTIME,		linux/fs.h,		\<inode_get_mtime\>) \
	$(call coz-has,VM_FLAGS_SET,		linux/mm.h,		\<vm_flags_set\>) \
	$(call coz-has,GUP_VMAS,		linux/mm.h,		\*\*vmas. int \*locked) \
	$(call coz-has,DEQUEUE_OF_CURRENT,	linux/sched/signal.h,	dequeue_signal.sigset_t) \
	$(call coz-has,TWAF_NO_ALLOC,		linux/task_work.h,	\<TWAF_NO_ALLOC\>) \
	$(call coz-has,UPROBE_HANDLE,		linux/uprobes.h,	\<uprobe_unregister_nosync\>) \
	$(call coz-has,UPROBE_FILTER_CONTEXT,	linux/uprobes.h,	\<uprobe_filter_ctx\>) \
	$(call coz-has,UPROBE_HANDLER_DATA,	linux/uprobes.h,	\*handler.*__u64) \
	$(call coz-has,OPTIMISED_UPROBES,	asm/uprobes.h,		_CAN_OPTIMIZE\>) \
	$(call coz-has,SYSTEM_DFL_WQ,		linux/workqueue.h,	\<system_dfl_wq\>) \
	$(call coz-has,GENL_CAP_SYS_ADMIN,	net/genetlink.h,	\<cap_sys_admin\>) \
	$(call coz-has,DELAYED_DEQUEUE,		linux/sched.h,		\<sched_delayed\>) \
	$(call coz-has,TASK_THROTTLE,		linux/sched.h,		\<sched_throttle_work\>) \
	$(call coz-has,HRTIMER_BASES_H,		linux/hrtimer_bases.h,	\<hrtimer_cpu_base\>) \
	$(call coz-has,HRTIMER_SETUP,		linux/hrtimer.h,	\<hrtimer_setup\>) \
	$(call coz-has,SK_DATA_READY,		trace/events/sock.h,	\<sk_data_ready\>) \
	$(call coz-has,EXIT_GROUP_DEAD,		trace/events/sched.h,	\<group_dead\>) \
	$(call coz-has,WIDE_CLONE_FLAGS,	trace/events/task.h,	u64 clone_flags) \
	$(call coz-has,CONST_TCP_PROBE,		trace/events/tcp.h, \
		PROTO.struct sock \*sk. const struct sk_buff \*skb.[^a-z]*$$)
