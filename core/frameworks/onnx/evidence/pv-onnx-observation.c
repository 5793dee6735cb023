#include "core/frameworks/onnx/evidence/pv-onnx-observation.h"

#include <string.h>

#include "core/base/pv-error.h"
#include "core/frameworks/onnx/evidence/pv-onnx-record.h"

#define LOCAL_DEVICE "/job:localhost/replica:0/task:0/device:"

/* The events of its session come first in a profile. */
#define PROFILE_PATTERN "^\\s*\\[\\s*\\{[^\\[]*\"cat\"\\s*:\\s*\"(?:Session|Node)\""
#define SNIFFED_BYTES 4096

/* Any other program's log may be mixed in, so only these count. */
#define LOG_PATTERN \
  "ExecutionProvider|preferred execution providers|Could not find an implementation for|CUDA kernel not "

static gboolean
is_profile (GBytes *content)
{
  g_autoptr (GBytes) start =
      g_bytes_new_from_bytes (content, 0, MIN (g_bytes_get_size (content), SNIFFED_BYTES));
  g_autofree char *text = pv_observation_dup_log_text (start, NULL);

  return text && g_regex_match_simple (PROFILE_PATTERN, text, G_REGEX_RAW, 0);
}

static gboolean
is_log (GBytes *content)
{
  g_autofree char *text = pv_observation_dup_log_text (content, NULL);

  return text && (g_regex_match_simple (LOG_PATTERN, text, G_REGEX_RAW, 0) || strstr (text, ":onnxruntime:"))
         && !strstr (text, "/job:");
}

gboolean
pv_onnx_sniff_observation (GBytes *content)
{
  return is_profile (content) || is_log (content);
}

const char *
pv_onnx_add_provider (PvObservation *self, const char *provider, GError **error)
{
  if (g_str_equal (provider, PV_ONNX_CPU_PROVIDER))
    return pv_observation_add_device (self, LOCAL_DEVICE "CPU:0");
  if (g_str_equal (provider, PV_ONNX_CUDA_PROVIDER))
    return pv_observation_add_device (self, LOCAL_DEVICE "GPU:0");

  g_set_error (error, PV_ERROR, PV_ERROR_FILE,
               _ ("it has nodes on %s, but Placeviz knows only the providers for CUDA and the CPU"),
               provider);
  return NULL;
}

gboolean
pv_onnx_is_added_name (const char *name)
{
  return g_str_equal (name, "Memcpy") || g_str_has_prefix (name, "Memcpy_token_")
         || g_str_has_prefix (name, "InsertedPrecisionFreeCast_") || strstr (name, "/duplicated");
}

static gboolean
read_log (PvObservation *self, GBytes *content, GError **error)
{
  g_autofree char *text = pv_observation_dup_log_text (content, error);

  if (!text || !pv_onnx_read_log (self, text, error))
    return FALSE;
  if (self->devices->len == 0)
    return pv_fail (
        error, PV_ERROR_FILE,
        _ ("no line in it tells where nodes went. ONNX Runtime logs that with SessionOptions.log_severity_level = 0"));
  return TRUE;
}

PvObservation *
pv_onnx_read_observation (GBytes *content, const char *title, GError **error)
{
  g_autoptr (PvObservation) self = pv_observation_new (title, &pv_onnx_diagnoser);
  PvOnnxRecord *record = pv_arena_new0 (self->arena, PvOnnxRecord, 1);
  gboolean is_read;

  record->fallbacks = pv_arena_keep (self->arena, g_array_new (FALSE, FALSE, sizeof (PvOnnxFallback)),
                                     (GDestroyNotify) g_array_unref);
  self->details = record;
  is_read =
      is_profile (content) ? pv_onnx_read_profile (self, content, error) : read_log (self, content, error);
  return is_read ? g_steal_pointer (&self) : NULL;
}
