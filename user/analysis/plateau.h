/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a curve levels off. That is only a remark: no gain rests on it. */
#ifndef ANALYSIS_PLATEAU_H
#define ANALYSIS_PLATEAU_H

#include "analysis/result.h"

/* Where @curve, of struct curve_point, levels off; zeros if it doesn't. */
struct observation plateau_find(const GArray *curve);

#endif
