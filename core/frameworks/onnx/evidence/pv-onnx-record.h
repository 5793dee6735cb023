/* What the readers of logs and profiles share with the diagnoser. */
#pragma once

#include "core/formats/pv-observation.h"

#define PV_ONNX_CPU_PROVIDER "CPUExecutionProvider"
#define PV_ONNX_CUDA_PROVIDER "CUDAExecutionProvider"

/* A log's word on why a node is on the CPU. */
typedef struct
{
  PvSymptomKind kind;
  const char *name;
  const char *op; /* "" where it is not given */
} PvOnnxFallback;

/* The details of an observation. Its strings are in the observation's arena. */
typedef struct
{
  GArray *fallbacks;       /* PvOnnxFallback; a log repeats them */
  gboolean is_complete;    /* every node that is left has been sighted, or is on @sole_device */
  const char *sole_device; /* where all nodes are, if the log says only that; else NULL */
  gint64 n_sole_nodes;
  gboolean warns_of_cpu; /* "Some nodes were not assigned to the preferred execution providers" */
  gboolean lacks_cuda;   /* its provider could not be loaded */
  guint n_earlier_sessions;
} PvOnnxRecord;

extern const PvDiagnoser pv_onnx_diagnoser;

/* The interned device that @provider stands for, which the observation then lists. Fails on any but the two.
 */
const char *pv_onnx_add_provider (PvObservation *self, const char *provider, GError **error);

/* Whether ONNX Runtime gives that @name to a node which it adds. */
gboolean pv_onnx_is_added_name (const char *name);

/* pv-onnx-log.c: fills in @self from the last session in the @text of a log. */
gboolean pv_onnx_read_log (PvObservation *self, const char *text, GError **error);

/* pv-onnx-profile.c: fills in @self from the last run in a profile. */
gboolean pv_onnx_read_profile (PvObservation *self, GBytes *content, GError **error);

/* pv-onnx-matching.c: as PvDiagnoser describes it. */
void pv_onnx_match (const PvObservation *observation, const PvTyping *typing, PvMatches matches);
