#include "core/device/pv-machine.h"

#include <string.h>

#include "core/base/pv-error.h"
#include "core/base/pv-text.h"

#define MAX_LABELS_LISTED 6
#define MAX_DEVICES_UNINDEXED 16

gboolean
pv_device_type_is_gpu (const char *type)
{
  return g_str_equal (type, "GPU") || g_str_equal (type, "SYCL");
}

gboolean
pv_device_is_planned (const PvDevice *self)
{
  return g_str_equal (self->backend, PV_BACKEND_PLANNED);
}

gboolean
pv_device_is_gpu (const PvDevice *self)
{
  return pv_device_type_is_gpu (pv_device_name_get_type (&self->name));
}

/* TensorFlow prefers a GPU to the CPU, and the CPU to TPU and XLA devices. */
static int
rank_type (const char *type)
{
  if (pv_device_type_is_gpu (type))
    return 0;
  return g_str_equal (type, "CPU") ? 1 : 2;
}

static int
compare_preference (gconstpointer a, gconstpointer b, gpointer data)
{
  const PvMachine *self = data;
  const PvDevice *x = &self->devices[*(const guint *) a];
  const PvDevice *y = &self->devices[*(const guint *) b];
  const char *x_type = pv_device_name_get_type (&x->name);
  const char *y_type = pv_device_name_get_type (&y->name);

  if (x_type != y_type)
    {
      int by_rank = rank_type (x_type) - rank_type (y_type);

      return by_rank != 0 ? by_rank : strcmp (x_type, y_type);
    }
  if (x->is_local != y->is_local)
    return y->is_local - x->is_local;
  return strcmp (x->full_name, y->full_name);
}

static gboolean
sort_devices (PvMachine *self, GError **error)
{
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint));
  const PvDevice *previous = NULL;

  for (guint i = 0; i < self->n_devices; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_preference, self);
  self->preferred = g_array_steal (order, NULL);

  for (guint i = 0; i < self->n_devices; i++)
    {
      PvDevice *device = &self->devices[self->preferred[i]];
      const char *type = pv_device_name_get_type (&device->name);

      if (previous && previous->full_name == device->full_name)
        return pv_fail (error, PV_ERROR_USAGE, _ ("the machine lists %s twice"), device->full_name);
      if (!previous || self->types[previous->type] != type)
        {
          if (self->n_types == PV_MAX_DEVICE_TYPES)
            return pv_fail (error, PV_ERROR_USAGE, _ ("a machine has at most %d types of device"),
                            PV_MAX_DEVICE_TYPES);
          self->types[self->n_types++] = type;
        }
      device->type = self->n_types - 1;
      previous = device;
    }
  return TRUE;
}

static GHashTable *
index_field (const PvMachine *self, PvField field)
{
  GHashTable *index = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);

  for (guint i = 0; i < self->n_devices; i++)
    {
      gpointer value = GINT_TO_POINTER (self->devices[self->preferred[i]].name.value[field]);

      if (!g_hash_table_contains (index, value))
        g_hash_table_insert (index, value, g_array_new (FALSE, FALSE, sizeof (guint)));
      g_array_append_val (g_hash_table_lookup (index, value), self->preferred[i]);
    }
  return index;
}

static const char *
make_label (const PvMachine *self, const PvDevice *device)
{
  g_autoptr (GString) label = g_string_new (NULL);
  gboolean is_shared = FALSE;
  guint varying = 0; /* the fields that differ within the device's job */

  for (guint i = 0; i < self->n_devices; i++)
    {
      guint clashes = pv_device_name_clashes (&device->name, &self->devices[i].name);

      if (clashes && !(clashes & PV_FIELDS_OF_DEVICE))
        is_shared = TRUE;
      if (!(clashes & PV_FIELD_BIT (PV_FIELD_JOB)))
        varying |= clashes;
    }

  if (is_shared)
    {
      g_string_append (label, pv_device_name_get_job (&device->name));
      if (varying & PV_FIELD_BIT (PV_FIELD_TASK))
        {
          if (g_ascii_isdigit (label->str[label->len - 1]))
            g_string_append_c (label, '/');
          g_string_append_printf (label, "%d", device->name.value[PV_FIELD_TASK]);
        }
      if (varying & PV_FIELD_BIT (PV_FIELD_REPLICA))
        g_string_append_printf (label, " r%d", device->name.value[PV_FIELD_REPLICA]);
      g_string_append_c (label, ' ');
    }
  g_string_append_printf (label, "%s:%d", self->types[device->type], device->name.value[PV_FIELD_INDEX]);
  return g_intern_string (label->str);
}

PvMachine *
pv_machine_new (const PvDevice *devices, guint n_devices, const PvLinkSpeed *links, GError **error)
{
  g_autoptr (PvMachine) self = g_atomic_rc_box_new0 (PvMachine);

  if (n_devices == 0 || n_devices > PV_MAX_DEVICES)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("a machine has 1 to %d devices, not %u"),
                   PV_MAX_DEVICES, n_devices);
      return NULL;
    }

  self->devices = g_memdup2 (devices, n_devices * sizeof *devices);
  self->n_devices = n_devices;
  if (links)
    memcpy (self->links, links, sizeof self->links);
  for (guint i = 0; i < n_devices; i++)
    {
      PvDevice *device = &self->devices[i];
      g_autofree char *full_name = pv_device_name_to_string (&device->name);

      device->full_name = g_intern_string (full_name);
      device->is_local = !(pv_device_name_clashes (&device->name, &devices[0].name) & PV_FIELDS_OF_TASK);
      self->has_several_tasks |= !device->is_local;
    }
  if (!sort_devices (self, error))
    return NULL;

  for (guint i = 0; i < n_devices; i++)
    self->devices[i].label = make_label (self, &self->devices[i]);
  for (PvField field = 0; field < PV_N_FIELDS && n_devices > MAX_DEVICES_UNINDEXED; field++)
    self->by_field[field] = index_field (self, field);
  return g_steal_pointer (&self);
}

PvMachine *
pv_machine_ref (PvMachine *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvMachine *self = data;

  g_free (self->devices);
  g_free (self->preferred);
  for (PvField field = 0; field < PV_N_FIELDS; field++)
    g_clear_pointer (&self->by_field[field], g_hash_table_unref);
  g_clear_pointer (&self->unmasked, pv_machine_unref);
}

void
pv_machine_unref (PvMachine *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

const guint *
pv_machine_narrow (const PvMachine *self, const PvDeviceName *name, guint *n_devices)
{
  const guint *devices = self->preferred;

  *n_devices = self->n_devices;
  for (PvField field = 0; field < PV_N_FIELDS && self->by_field[field]; field++)
    {
      const GArray *part;

      if (!pv_device_name_has (name, field))
        continue;

      part = g_hash_table_lookup (self->by_field[field], GINT_TO_POINTER (name->value[field]));
      if (!part)
        *n_devices = 0;
      else if (part->len < *n_devices)
        {
          devices = &g_array_index (part, guint, 0);
          *n_devices = part->len;
        }
    }
  return devices;
}

const PvDevice *
pv_machine_find (const PvMachine *self, const PvDeviceName *name)
{
  guint n_devices;
  const guint *devices = pv_machine_narrow (self, name, &n_devices);

  for (guint i = 0; i < n_devices; i++)
    if (!pv_device_name_clashes (&self->devices[devices[i]].name, name))
      return &self->devices[devices[i]];
  return NULL;
}

PvRouteKind
pv_machine_get_route (const PvMachine *self, guint from, guint to)
{
  const PvDevice *a = &self->devices[from];
  const PvDevice *b = &self->devices[to];

  if (from == to)
    return PV_ROUTE_NONE;
  if (self->has_several_tasks && (pv_device_name_clashes (&a->name, &b->name) & PV_FIELDS_OF_TASK))
    return PV_ROUTE_NETWORK;
  if (pv_device_type_is_gpu (self->types[a->type]) && pv_device_type_is_gpu (self->types[b->type]))
    return PV_ROUTE_PEER;
  return PV_ROUTE_HOST;
}

char *
pv_device_dup_renumbering (const PvDevice *self)
{
  if (self->physical_index == self->name.value[PV_FIELD_INDEX])
    return NULL;
  return g_strdup_printf (_ ("%s is physical %s %d"), self->label, pv_device_name_get_type (&self->name),
                          self->physical_index);
}

char *
pv_machine_dup_summary (const PvMachine *self)
{
  GString *text = g_string_new (NULL);

  for (guint type = self->n_types; type-- > 0;)
    {
      guint count = 0;
      guint n_planned = 0;

      for (guint i = 0; i < self->n_devices; i++)
        {
          if (self->devices[i].type != type)
            continue;
          count++;
          if (pv_device_is_planned (&self->devices[i]))
            n_planned++;
        }

      if (text->len > 0)
        g_string_append (text, " + ");
      if (n_planned == count)
        g_string_append_printf (text, ngettext ("%u %s (simulated)", "%u %ss (simulated)", count), count,
                                self->types[type]);
      else
        g_string_append_printf (text, ngettext ("%u %s", "%u %ss", count), count, self->types[type]);
    }
  return g_string_free (text, FALSE);
}

char *
pv_machine_dup_labels (const PvMachine *self)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();

  for (guint i = 0; i < self->n_devices; i++)
    g_ptr_array_add (labels, (gpointer) self->devices[i].label);
  return pv_text_list (labels, MAX_LABELS_LISTED);
}

GPtrArray *
pv_machine_list_planned (const PvMachine *self)
{
  GPtrArray *labels = g_ptr_array_new ();

  for (guint i = 0; i < self->n_devices; i++)
    if (pv_device_is_planned (&self->devices[i]))
      g_ptr_array_add (labels, (gpointer) self->devices[i].label);
  return labels;
}

char *
pv_machine_dup_planned_note (const PvMachine *self)
{
  g_autoptr (GPtrArray) labels = pv_machine_list_planned (self);
  g_autofree char *list = pv_text_list (labels, 1);

  if (labels->len == 0)
    return NULL;
  return g_strdup_printf (ngettext ("%s is planned: its ops run on the CPU",
                                    "%s are planned: their ops run on the CPU", labels->len),
                          list);
}

guint
pv_machine_find_only (const PvMachine *self, const char *request)
{
  guint found = G_MAXUINT;
  PvDeviceName name;

  if (!pv_device_name_parse (request, &name))
    return G_MAXUINT;
  for (guint device = 0; device < self->n_devices; device++)
    {
      if (pv_device_name_clashes (&self->devices[device].name, &name))
        continue;
      if (found != G_MAXUINT)
        return G_MAXUINT;
      found = device;
    }
  return found;
}

guint
pv_machine_find_host (const PvMachine *self)
{
  for (guint i = 0; i < self->n_devices; i++)
    {
      const PvDevice *device = &self->devices[self->preferred[i]];

      if (device->is_local && g_str_equal (self->types[device->type], "CPU"))
        return self->preferred[i];
    }
  return G_MAXUINT;
}

gboolean
pv_machine_has_gpu (const PvMachine *self)
{
  for (guint i = 0; i < self->n_devices; i++)
    if (pv_device_is_gpu (&self->devices[i]))
      return TRUE;
  return FALSE;
}
