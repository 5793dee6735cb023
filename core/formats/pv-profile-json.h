/* The figures of devices and links, as machine files, calibrations and workloads spell them. */
#pragma once

#include "core/device/pv-profile.h"
#include "core/formats/pv-json.h"

/* Reads the id of a card, or an object of "card" and any figures. A null memory has no limit. */
gboolean pv_profile_from_json (json_t *json, PvProfile *profile, GError **error);

/* The id of a card, or an object, owned by the caller; NULL if the profile says nothing. */
json_t *pv_profile_to_json (const PvProfile *profile);

/* Reads the id of a model, or an object of "latency_us" and "bytes_per_us". */
gboolean pv_link_from_json (json_t *json, PvLinkSpeed *link, GError **error);

/* Adds a sentence to @notes for each key that pv_link_from_json() skips. */
void pv_link_note_slips (json_t *json, GPtrArray *notes);

/* Reads an object with a link for some routes, and leaves the other @links alone. @json may be NULL. */
gboolean pv_links_from_json (json_t *json, PvLinkSpeed links[PV_N_ROUTES], GError **error);

/* An object, owned by the caller, with a link for each route that has one; NULL if none has. */
json_t *pv_links_to_json (const PvLinkSpeed links[PV_N_ROUTES]);
