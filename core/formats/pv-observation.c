#include "core/formats/pv-observation.h"

#include <string.h>

#include "core/base/pv-error.h"
#include "core/device/pv-machine-builder.h"

#define LOCAL_CPU "/job:localhost/replica:0/task:0/device:CPU:0"

/* Colours, byte order marks, the escapes of Markdown, and the line ends in a notebook's JSON. */
#define NOISE_PATTERN "\\x1b\\[[0-9;]*m|\\xef\\xbb\\xbf|\\\\(?=[_/()])|(?:\\\\r)?(\\\\n)"

static gboolean
drop_noise_cb (const GMatchInfo *match, GString *out, gpointer unused)
{
  if (g_match_info_get_match_count (match) > 1)
    g_string_append_c (out, '\n');
  return FALSE;
}

/* PowerShell redirects output as UTF-16. */
static char *
dup_text (GBytes *content, GError **error)
{
  gsize size;
  const char *data = g_bytes_get_data (content, &size);

  if (size >= 2 && (memcmp (data, "\xff\xfe", 2) == 0 || memcmp (data, "\xfe\xff", 2) == 0))
    return g_convert (data, (gssize) size, "UTF-8", "UTF-16", NULL, NULL, error);
  return g_utf8_make_valid (size ? data : "", (gssize) size);
}

char *
pv_observation_dup_log_text (GBytes *content, GError **error)
{
  g_autoptr (GRegex) noise = g_regex_new (NOISE_PATTERN, G_REGEX_RAW, 0, NULL);
  g_autofree char *noisy = dup_text (content, error);

  if (!noisy)
    return NULL;
  return g_regex_replace_eval (noise, noisy, -1, 0, 0, drop_noise_cb, NULL, error);
}

const char *
pv_observation_add_device (PvObservation *self, const char *text)
{
  g_autofree char *spelled = NULL;
  const char *device;
  PvDeviceName name;

  if (!pv_device_name_parse (text, &name) || pv_device_name_count_fields (&name) < PV_N_FIELDS)
    return NULL;
  spelled = pv_device_name_to_string (&name);
  device = g_intern_string (spelled);
  if (self->devices->len <= PV_MAX_DEVICES && !g_ptr_array_find (self->devices, device, NULL))
    g_ptr_array_add (self->devices, (gpointer) device);
  return device;
}

PvObservation *
pv_observation_new (const char *title, const PvDiagnoser *diagnoser)
{
  PvObservation *self = g_atomic_rc_box_new0 (PvObservation);

  self->arena = pv_arena_new (NULL);
  self->title = pv_arena_keep (self->arena, g_utf8_make_valid (title, -1), g_free);
  self->sightings = g_array_new (FALSE, FALSE, sizeof (PvSighting));
  self->transfers = g_array_new (FALSE, FALSE, sizeof (PvTransfer));
  self->devices = g_ptr_array_new ();
  self->cards = g_array_new (FALSE, FALSE, sizeof (PvCardSighting));
  self->refusals = g_ptr_array_new_with_free_func (diagnoser->free_refusal);
  self->n_copies = PV_UNKNOWN;
  self->diagnoser = diagnoser;
  return self;
}

PvObservation *
pv_observation_ref (PvObservation *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvObservation *self = data;

  g_array_unref (self->sightings);
  g_array_unref (self->transfers);
  g_ptr_array_unref (self->devices);
  g_array_unref (self->cards);
  g_ptr_array_unref (self->refusals);
  pv_arena_unref (self->arena);
}

void
pv_observation_unref (PvObservation *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/* The first task is taken to be the client's, which a parameter server is not. */
static int
compare_devices (gconstpointer a, gconstpointer b)
{
  const char *x = *(const char *const *) a;
  const char *y = *(const char *const *) b;
  int by_job = g_str_has_prefix (x, "/job:ps/") - g_str_has_prefix (y, "/job:ps/");
  int by_length = (int) strlen (x) - (int) strlen (y);
  gsize before_index = (gsize) (strrchr (x, ':') - x);

  if (by_job != 0)
    return by_job;

  /* GPU:2 comes before GPU:10. */
  if (by_length != 0 && strncmp (x, y, before_index) == 0)
    return by_length;
  return strcmp (x, y);
}

PvMachine *
pv_observation_dup_machine (const PvObservation *self, PvDiscoverFunc discover, GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  g_autoptr (GPtrArray) names = g_ptr_array_copy (self->devices, NULL, NULL);
  PvDeviceName name;

  g_ptr_array_sort (names, compare_devices);
  for (guint i = 0; i < names->len && devices->len <= PV_MAX_DEVICES; i++)
    if (pv_device_name_parse (names->pdata[i], &name))
      pv_devices_plan_for (devices, &name);
  pv_device_name_parse (LOCAL_CPU, &name);
  for (guint i = 0; i < devices->len; i++)
    {
      PvDevice *device = &g_array_index (devices, PvDevice, i);

      if (pv_device_name_equal (&device->name, &name)
          && !pv_device_bind (device, discover, PV_BACKEND_CPU, error))
        return NULL;
    }
  return pv_machine_new_from_devices (devices, NULL, error);
}

static void
clear_row (gpointer data)
{
  g_free (((PvCensusRow *) data)->scope);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  const PvCensusRow *x = a;
  const PvCensusRow *y = b;
  int order = strcmp (x->scope, y->scope);

  if (order == 0)
    order = strcmp (x->op, y->op);
  if (order == 0)
    order = strcmp (x->device, y->device);
  return order;
}

static GArray *
new_rows (void)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (PvCensusRow));

  g_array_set_clear_func (rows, clear_row);
  return rows;
}

static char *
dup_top_scope (const char *name)
{
  const char *slash = name[0] ? strchr (name + 1, '/') : NULL;

  return slash ? g_strndup (name, (gsize) (slash - name)) : g_strdup ("");
}

/* A row for each node. */
static GArray *
list_single_rows (const PvObservation *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GArray *rows = new_rows ();

  for (guint i = 0; i < self->sightings->len; i++)
    {
      const PvSighting *sighting = &g_array_index (self->sightings, PvSighting, i);
      PvCensusRow row = { .op = sighting->op, .device = sighting->device, .count = 1 };

      /* A run has a node once for each time that it ran. */
      if (self->is_of_run && !g_hash_table_add (seen, g_strconcat (sighting->name, sighting->device, NULL)))
        continue;
      row.scope = dup_top_scope (sighting->name);
      g_array_append_val (rows, row);
    }
  return rows;
}

GArray *
pv_observation_take_census (const PvObservation *self)
{
  g_autoptr (GArray) singles = list_single_rows (self);
  GArray *rows = new_rows ();
  PvCensusRow *last = NULL;

  g_array_sort (singles, compare_rows);
  for (guint i = 0; i < singles->len; i++)
    {
      PvCensusRow *single = &g_array_index (singles, PvCensusRow, i);

      if (last && compare_rows (single, last) == 0)
        {
          last->count++;
          continue;
        }

      /* The new row takes over the scope. */
      g_array_append_vals (rows, single, 1);
      single->scope = NULL;
      last = &g_array_index (rows, PvCensusRow, rows->len - 1);
    }
  return rows;
}
