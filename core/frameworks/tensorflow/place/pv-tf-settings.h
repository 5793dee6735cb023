/* The two ways in which TensorFlow runs a graph. They place it differently; see docs/runtimes.md. */
#pragma once

#include "core/document/pv-source.h"

typedef enum
{
  PV_RUNTIME_SESSION,
  PV_RUNTIME_FUNCTION,
} PvRuntime;

/* "session" or "function", as options, JSON and documents spell it. */
const char *pv_runtime_get_key (PvRuntime runtime);

/* Reads a key, in any letter case. */
gboolean pv_runtime_parse (const char *key, PvRuntime *runtime, GError **error);

/* A few plain words, such as "Called from Python", and a sentence on what they mean. Both are translated. */
const char *pv_runtime_get_title (PvRuntime runtime);
const char *pv_runtime_get_description (PvRuntime runtime);

/* The way in which people run such a graph. @source is NULL for one that was drawn. */
PvRuntime pv_runtime_choose (const PvGraph *graph, const PvSource *source);
