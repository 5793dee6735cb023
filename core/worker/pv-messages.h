/* The bodies of messages. Each function that packs returns a floating GVariant.
 * Both processes are one build, so plain structs cross as their bytes. */
#pragma once

#include "core/jobs/pv-execution.h"

/* The study, the fetches, the number of steps, the seed, the timing, and whether TF32 is allowed. */
#define PV_EXECUTE_FORMAT "(*@ayutub)"

/* The step, and an array of PvEvent. */
#define PV_EVENTS_FORMAT "(u@ay)"

/* The step, the fraction and the activity. */
#define PV_PROGRESS_FORMAT "(ud^ay)"

/* pv-message-parts.c */

/* An "ay" that shares @bytes. */
GVariant *pv_pack_bytes (GBytes *bytes);

/* An "ay" with a copy of the elements of @array. */
GVariant *pv_pack_array (const GArray *array);

/* Appends the elements in @packed to @array. */
void pv_unpack_array (GVariant *packed, GArray *array);

/* For a text that may be NULL, which crosses as an empty one. */
const char *pv_or_empty (const char *text);

/* Takes @text, and returns it unless it is empty. */
char *pv_unless_empty (char *text);

/* pv-message-answers.c */

/* @reason is as a PvAskBackendFunc returns it. */
GVariant *pv_pack_discovery (const PvDiscovery *discovery, const char *reason);

/* Does as a PvAskBackendFunc does. */
char *pv_unpack_discovery (GVariant *packed, PvDiscovery *discovery);

GVariant *pv_pack_outcome (const PvOutcome *outcome);

/* A new outcome, whose tensors share the memory of @packed. */
PvOutcome *pv_unpack_outcome (GVariant *packed);

/* pv-message-study.c */

/* All that another process needs to make @study again, but for its measurements and its evidence. */
GVariant *pv_pack_study (const PvStudy *study);

/* A new study, with the nodes in the same order and on the same devices. It loads no driver. One thread at a
 * time. */
PvStudy *pv_unpack_study (GVariant *packed, GError **error);
