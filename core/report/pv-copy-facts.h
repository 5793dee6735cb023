/* What a study says about one copy: between two devices, or between a GPU and host memory. Any thread. */
#pragma once

#include "core/study/pv-study.h"

/* Finds a copy again after an edit. The strings are interned, and all zeros names no copy. */
typedef struct
{
  const char *node;
  int port;
  const char *device; /* the full name of the one that it goes to */
  guint serial;
  gboolean is_within;
} PvCopyName;

/* The name of @copy, which is one of the study's. */
PvCopyName pv_copy_get_name (const PvCopy *copy, const PvStudy *study);

/* Borrows the copy that has @name; NULL if there is none. */
const PvCopy *pv_study_find_copy (const PvStudy *study, PvCopyName name);

/* The shown node that makes the tensor of @copy. */
guint pv_copy_get_producer (const PvCopy *copy, const PvStudy *study);

/* The shown nodes that read @copy, those of the step first: a new array of guint. It is empty if only the
 * runtime itself does. */
GArray *pv_copy_list_consumers (const PvCopy *copy, const PvStudy *study);

/* The microseconds that @copy is predicted to take, once. Negative if its size is not known. */
double pv_copy_predict_time (const PvCopy *copy, const PvStudy *study);

/* A new text such as "CPU:0 → GPU:0", or "GPU:0 → host memory". */
char *pv_copy_dup_route (const PvCopy *copy, const PvStudy *study);

/* New sentences on what is unusual about @copy; NULL if nothing is. */
char *pv_copy_dup_remarks (const PvCopy *copy, const PvStudy *study);
