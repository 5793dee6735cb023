/* Tables as CSV (RFC 4180, in UTF-8). Any thread. */
#pragma once

#include "core/report/pv-difference.h"

/* @is_hidden flags the nodes to leave out, and may be NULL. A copy stays while one of its ends does. */
GBytes *pv_csv_of_nodes (const PvStudy *study, const guint8 *is_hidden);
GBytes *pv_csv_of_copies (const PvStudy *study, const guint8 *is_hidden);

/* Its figures, then the nodes that moved. */
GBytes *pv_csv_of_difference (const PvDifference *difference);
