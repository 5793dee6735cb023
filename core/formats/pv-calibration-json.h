/* Where the measured rates of this computer's devices and links are kept. */
#pragma once

#include "core/cost/pv-measurements.h"

/* The path of the user's calibration, which the caller frees. */
char *pv_calibration_dup_path (void);

/* The user's calibration, owned by the caller. It is empty if there is no file, and if that is damaged; then
 * @notes gains a sentence. */
PvMeasurements *pv_calibration_load (GPtrArray *notes);

/* Writes the rates of devices and links to the user's calibration. The times of nodes are not kept. */
gboolean pv_calibration_save (const PvMeasurements *measurements, GError **error);
