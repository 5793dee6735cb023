/* Device scopes as Python's tf.device reads them. It takes "GPU:0", which the placer refuses, and it
 * lets through some text that the placer then calls malformed. */
#pragma once

#include "core/device/pv-device-name.h"

/* Interned text, NULL where unset. Numbers are text too, because Python's have no limit. */
typedef struct
{
  const char *field[PV_N_FIELDS];
} PvDeviceSpec;

/* Reads a scope as tf.device does. On failure nothing is set in @out. */
gboolean pv_device_spec_parse (const char *text, PvDeviceSpec *out, GError **error);

/* Reads the device string of a node, as Python would or else as the placer would, which also takes
 * "/device:GPU". On failure nothing is set in @out. */
gboolean pv_device_spec_parse_stored (const char *device, PvDeviceSpec *out);

/* The interned string that Python would store in a node. */
const char *pv_device_spec_to_string (const PvDeviceSpec *self);

/* The interned device string of a node that has @device, once the scope @inner is opened within that. */
const char *pv_device_spec_nest (const char *device, const PvDeviceSpec *inner);
