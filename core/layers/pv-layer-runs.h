/* Where the layers of the chain are, as people say it. */
#pragma once

#include "core/layers/pv-layer-map.h"
#include "core/place/pv-placement.h"

/* Layers that follow each other on one device. */
typedef struct
{
  guint first; /* places in the chain */
  guint last;
  guint device;
} PvLayerRun;

/* The device on which @placement has most of each layer, by place in the chain. The caller frees the array.
 */
guint *pv_layer_map_dup_devices (const PvLayerMap *self, const PvPlacement *placement);

/* A new array of PvLayerRun. @devices are by place in the chain. */
GArray *pv_layer_map_list_runs (const PvLayerMap *self, const guint *devices);

/* "b0 to b3", "embed to b3_attn" or "head". The caller frees the result. */
char *pv_layer_map_describe_run (const PvLayerMap *self, const PvLayerRun *run);

/* A new array of few patterns, such as "b4_*", that match just the layers of @run. It owns the strings. */
GPtrArray *pv_layer_map_list_patterns (const PvLayerMap *self, const PvLayerRun *run);
