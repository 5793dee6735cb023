/* Tables as CSV (RFC 4180, in UTF-8). Any thread. */
#pragma once

#include "core/report/pv-difference.h"

/* A new table with a row for each node. @is_hidden has a flag for each node that is to be left out, and may
 * be NULL. */
GBytes *pv_csv_of_nodes (const PvStudy *study, const guint8 *is_hidden);

/* A new table with a row for each copy between devices. @is_hidden has a flag for each node, and may be NULL;
 * a copy is left out if both of its ends are hidden. */
GBytes *pv_csv_of_copies (const PvStudy *study, const guint8 *is_hidden);

/* A new table with the figures of @difference, and then the nodes that moved. */
GBytes *pv_csv_of_difference (const PvDifference *difference);
