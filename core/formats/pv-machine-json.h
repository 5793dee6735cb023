/* Machine files, and the machine of a document; see docs/formats.md. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/formats/pv-json.h"

/* The machine that @json describes, owned by the caller. A device whose backend this computer lacks becomes a
 * planned one, and @notes says so. It also names the keys that are skipped. */
PvMachine *pv_machine_from_json (json_t *json, PvDiscoverFunc discover, GPtrArray *notes, GError **error);

/* An object that describes @machine, owned by the caller. */
json_t *pv_machine_to_json (const PvMachine *machine);

/* The machine in a machine file or a TF_CONFIG, owned by the caller. Errors and @notes name the file. */
PvMachine *pv_machine_read (const char *path, PvDiscoverFunc discover, GPtrArray *notes, GError **error);

/* Writes a machine file. Errors name it. */
gboolean pv_machine_write (const char *path, const PvMachine *machine, GError **error);

/* The machine in the @content of a machine file or a TF_CONFIG, owned by the caller. */
PvMachine *pv_machine_parse_json (GBytes *content, PvDiscoverFunc discover, GPtrArray *notes, GError **error);
