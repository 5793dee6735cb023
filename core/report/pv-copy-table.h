/* The copies between devices as a table that can be sorted. */
#pragma once

#include "core/study/pv-study.h"

typedef enum
{
  PV_COPY_COLUMN_TENSOR,
  PV_COPY_COLUMN_ROUTE,
  PV_COPY_COLUMN_BYTES,
  PV_COPY_COLUMN_CONSUMERS,
  PV_N_COPY_COLUMNS,
} PvCopyColumn;

typedef struct
{
  const PvCopy *copy;
  guint producer;    /* the two ends of a shown edge that it lies on */
  guint consumer;    /* the first; one of the step, if there is any */
  guint n_consumers; /* 0 for a loose copy, whose producer then stands for both ends */
} PvCopyRow;

/* A new array of PvCopyRow, valid while @study is. The step's copies come first, whatever the order. */
GArray *pv_copy_table_new (const PvStudy *study, PvCopyColumn order, gboolean descending);

/* A new text for the row's cell in @column. */
char *pv_copy_row_dup_text (const PvCopyRow *self, const PvStudy *study, PvCopyColumn column);

/* A new text with a few lines for each pair of devices, the step's largest first, and then for the copies of
 * other kinds. */
char *pv_copy_table_dup_totals (const PvStudy *study);
