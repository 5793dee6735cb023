/* The conformance suite: every primitive on one device, against the results of other code. */
#pragma once

#include "core/run/pv-hardware.h"

/* Its inputs are drawn at random. Counts are in elements. */
typedef struct
{
  char *name;
  PvPrimitive primitive;
  gint64 in_counts[PV_MAX_OPERANDS];
  guint n_in;
  gint64 out_count;
  gboolean has_odd_values; /* infinities, NaNs and the lowest integer among them */
  gboolean has_nans;       /* a few, in the first operand alone */
  gboolean must_fail;      /* on a bad index or divisor, in the same words as the reference */
} PvConformanceCase;

/* An array of PvConformanceCase, owned by the caller. Those @for_gpu include products that would take a
 * processor too long. */
GArray *pv_conformance_list_cases (gboolean for_gpu);

/* Opens in @reference what shares no loop with the device of that @backend: the CPU, or for the CPU itself,
 * the GPU kernels as plain C. The caller closes it. */
gboolean pv_conformance_open_reference (const char *backend, PvOpenDevice *reference, GError **error);

/* Runs one case with guard bytes around each buffer. A device that lacks the type fails with
 * PV_ERROR_UNSUPPORTED. */
gboolean pv_conformance_check (const PvConformanceCase *one, const PvOpenDevice *device,
                               const PvOpenDevice *reference, GError **error);
