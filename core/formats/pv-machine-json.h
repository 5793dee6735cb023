/* Machine files, and the machine of a document; see docs/formats.md. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/formats/pv-json.h"

/* A device whose backend is not among @hardware becomes a planned one, and @notes says so. It also names the
 * keys that are skipped. */
PvMachine *pv_machine_from_json (json_t *json, PvDiscoverFunc discover, GPtrArray *notes, GError **error);
json_t *pv_machine_to_json (const PvMachine *machine);

/* Errors and notes name the file. */
PvMachine *pv_machine_read (const char *path, PvDiscoverFunc discover, GPtrArray *notes, GError **error);
gboolean pv_machine_write (const char *path, const PvMachine *machine, GError **error);

/* The content of a machine file, or a TF_CONFIG. */
PvMachine *pv_machine_parse_json (GBytes *content, PvDiscoverFunc discover, GPtrArray *notes, GError **error);
