/* SPDX-License-Identifier: GPL-2.0 */
/* What makes each runtime describe its code. */
#ifndef MODEL_RUNTIME_FLAGS_H
#define MODEL_RUNTIME_FLAGS_H

#define JAVA_VARIABLE		"JAVA_TOOL_OPTIONS"
#define JAVA_FRAMES_FLAG	"-XX:+PreserveFramePointer"
#define JAVA_INLINING_FLAGS	"-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints"

#define NODE_VARIABLE		"NODE_OPTIONS"
#define NODE_FRAMES_FLAG	"--interpreted-frames-native-stack"
#define NODE_FLAGS		"--perf-prof --perf-basic-prof " NODE_FRAMES_FLAG

#define PYTHON_VARIABLE		"PYTHONPERFSUPPORT"

#endif
