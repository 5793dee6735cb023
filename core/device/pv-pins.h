/* The user's device scopes, laid over the device strings of a file. Immutable; NULL stands for none. */
#pragma once

#include "core/device/pv-device-spec.h"

typedef struct
{
  const char *scope;  /* a node's name and all under it; "" is the whole graph */
  const char *spec;   /* as Python spells it; "" clears the device */
  gboolean node_only; /* leaves out what lies under the name */
} PvPin;

/* The names by which a pin can cover a node. */
typedef struct
{
  const char *name;
  const char *path; /* as in PvNode; it may be NULL */
} PvPinned;

typedef struct PvPins PvPins;

/* Checks and respells a pin as it was typed. Its strings are interned. */
gboolean pv_pin_init (PvPin *self, const char *scope, const char *spec, GError **error);

/* Whether the pin applies to the node called @name. */
gboolean pv_pin_covers (const PvPin *self, const char *name);

/* A list of one scope, owned by the caller: an array of PvPin whose specs are ignored. It borrows @name. */
GArray *pv_scopes_new (const char *name, gboolean node_only);

/* A list, owned by the caller, with copies of @pins. Later pins win. */
PvPins *pv_pins_new (const PvPin *pins, guint n_pins);

/* A list, owned by the caller, with copies of @pins, an array of PvPin. Later pins win. */
PvPins *pv_pins_new_from_array (const GArray *pins);
PvPins *pv_pins_ref (PvPins *self);
void pv_pins_unref (PvPins *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPins, pv_pins_unref)

/* Whether both have the same pins in the same order. */
gboolean pv_pins_equal (const PvPins *a, const PvPins *b);
guint pv_pins_get_n_pins (const PvPins *self);

/* Borrows the pin at @index. */
const PvPin *pv_pins_get_pin (const PvPins *self, guint index);

/* An array of PvPin, owned by the caller, from which to make a changed list. */
GArray *pv_pins_dup_array (const PvPins *self);

/* The last pin that covers the node of this name or, unless @is_node, the whole scope. NULL if none does. */
const PvPin *pv_pins_find_covering (const PvPins *self, const char *name, gboolean is_node);

/* The last pin that covers @node by either of its names; NULL if none does. */
const PvPin *pv_pins_find_for_node (const PvPins *self, PvPinned node);

/* Replaces each of the interned @devices by what that one of the @nodes asks for under the pins. */
void pv_pins_apply (const PvPins *self, guint n_nodes, const PvPinned *nodes, const char **devices);
