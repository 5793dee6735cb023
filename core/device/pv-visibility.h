/* Hiding and reordering the devices of the local task, as visible_device_list does. */
#pragma once

#include "core/device/pv-machine.h"

/* Borrows the machine with nothing hidden; it may be @self. */
const PvMachine *pv_machine_get_unmasked (const PvMachine *self);

/* The physical indices of the visible devices of @type, in their logical order: an array of gint32, owned by
 * the caller. */
GArray *pv_machine_dup_visible (const PvMachine *self, const char *type);

/* A machine, owned by the caller, whose devices of @type are just those with the physical @indices, an array
 * of gint32, renumbered from 0. Fails on a repeated or missing index. */
PvMachine *pv_machine_set_visible (const PvMachine *self, const char *type, const GArray *indices,
                                   GError **error);

/* A machine, owned by the caller, with the devices of one type hidden and reordered as in "GPU=1,0" or
 * "GPU=". */
PvMachine *pv_machine_parse_visible (const PvMachine *self, const char *text, GError **error);

/* Whether any device of @type is hidden or renumbered. */
gboolean pv_machine_is_masked (const PvMachine *self, const char *type);

/* Borrows what a device of the unmasked machine has become; NULL if it is hidden. */
const PvDevice *pv_machine_find_logical (const PvMachine *self, const PvDevice *physical);
