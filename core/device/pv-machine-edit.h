/* The changes that the machine dialog makes. Each gives a new machine that the caller owns, or NULL and the
 * reason. A @physical device is one of pv_machine_get_unmasked(). */
#pragma once

#include "core/device/pv-visibility.h"

/* Adds the planned devices that it takes to serve @requests. */
PvMachine *pv_machine_add_for (const PvMachine *self, const PvDeviceName *requests, guint n_requests,
                               GError **error);

/* Adds the next planned GPU to the task of @physical. */
PvMachine *pv_machine_add_gpu (const PvMachine *self, const PvDevice *physical, GError **error);

/* Adds the next task of @job, with a planned CPU. */
PvMachine *pv_machine_add_task (const PvMachine *self, const char *job, GError **error);

/* Makes @physical stand for @backend, which is "planned" or that of one of this computer's devices. */
PvMachine *pv_machine_bind (const PvMachine *self, const PvDevice *physical, PvDiscoverFunc discover,
                            const char *backend, GError **error);

/* Takes @physical out of the machine. */
PvMachine *pv_machine_remove (const PvMachine *self, const PvDevice *physical, GError **error);

/* Shows or hides @physical, which renumbers the other devices of its type. */
PvMachine *pv_machine_show (const PvMachine *self, const PvDevice *physical, gboolean is_visible,
                            GError **error);

/* The number of planned devices of the type of @physical; 0 unless that is planned too. */
guint pv_machine_count_planned_like (const PvMachine *self, const PvDevice *physical);

/* Gives @profile to @physical and, @for_all_like, to the other planned devices of its type. It cannot fail.
 */
PvMachine *pv_machine_set_profile (const PvMachine *self, const PvDevice *physical, gboolean for_all_like,
                                   const PvProfile *profile);

/* Sets the speed of one kind of @route. It cannot fail. */
PvMachine *pv_machine_set_link (const PvMachine *self, PvRouteKind route, PvLinkSpeed link);

/* Whether @name, as the user has typed it, is the type of @device or a scope that it fits. */
gboolean pv_device_is_named (const PvDevice *device, const char *name);

/* Sets a profile or a link from "GPU=t4", "GPU:1=t4,8GB", "GPU=512MiB" or "peer=nvlink3". */
PvMachine *pv_machine_parse_profile (const PvMachine *self, const char *text, GError **error);

/* Swaps a visible device with the one before it, or after. */
PvMachine *pv_machine_move (const PvMachine *self, const PvDevice *physical, gboolean earlier,
                            GError **error);
