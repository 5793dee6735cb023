/* From layers to the ordinary pins that move them. */
#pragma once

#include "core/device/pv-pins.h"
#include "core/layers/pv-layer-map.h"

/* The fewest scopes that hold the layers with a flag in @is_chosen, and those within them: a new array of
 * PvPin with that @spec. @requests are what the nodes ask for so far. */
GArray *pv_layer_map_list_pins (const PvLayerMap *self, const guint8 *is_chosen, const char *const *requests,
                                const char *spec);

/* A flag for each layer that @scopes, an array of PvPin, stand for, in an array that the caller frees. That
 * is any layer whose ops they all hold, or whose weights lie under a scope of its name. NULL if there is
 * none. */
guint8 *pv_layer_map_find_in_scopes (const PvLayerMap *self, const GArray *scopes);
