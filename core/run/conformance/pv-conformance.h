/* The conformance suite: every primitive on one device, against the results of other code. */
#pragma once

#include "core/run/pv-hardware.h"

/* A primitive to check, with the sizes of its buffers in elements. Its inputs are drawn at random. */
typedef struct
{
  char *name;
  PvPrimitive primitive;
  gint64 in_counts[PV_MAX_OPERANDS];
  guint n_in;
  gint64 out_count;
  gboolean has_odd_values;       /* the inputs include infinities, NaNs and the lowest integer */
  gboolean has_nans;             /* the first operand has a few NaNs */
  gboolean is_in_place;          /* the output is the first operand */
  gboolean is_misaligned;        /* each buffer starts one element beyond an aligned address */
  gboolean must_fail;            /* a bad index or divisor has to give the same error as on the reference */
  gboolean has_constant_weights; /* the second operand is the same on each step */
  double scale; /* of the numbers that are rounded on the way, where they can cancel; else 0 */
} PvConformanceCase;

/* All cases: an array of PvConformanceCase, owned by the caller. With @for_gpu, they include products that
 * would take a processor too long. */
GArray *pv_conformance_list_cases (gboolean for_gpu);

/* Opens in @reference a device that shares no loop with @backend. That is the CPU, unless @backend is the CPU
 * itself, which gets the GPU kernels as plain C. The caller closes it. */
gboolean pv_conformance_open_reference (const char *backend, PvOpenDevice *reference, GError **error);

/* Runs one case on the plain path of @device and on @reference, with guard bytes around each buffer, and
 * fails if they differ. A device that lacks the type fails with PV_ERROR_UNSUPPORTED. */
gboolean pv_conformance_check (const PvConformanceCase *one, const PvOpenDevice *device,
                               const PvOpenDevice *reference, GError **error);

/* Whether @one is worth running with the fast @path. */
gboolean pv_conformance_suits_fast_path (const PvConformanceCase *one, PvFastPaths path);

/* Runs one case on @device twice, with its plain path and with one fast @path, and fails if they differ. Sets
 * @is_taken to whether the device did take that path. */
gboolean pv_conformance_check_fast_path (const PvConformanceCase *one, const PvOpenDevice *device,
                                         PvFastPaths path, gboolean *is_taken, GError **error);
