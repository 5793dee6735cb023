#include "core/frameworks/workload/pv-workload-json.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-text.h"
#include "core/device/pv-machine-builder.h"
#include "core/formats/pv-profile-json.h"
#include "core/frameworks/workload/pv-given.h"
#include "core/ops/pv-shapes.h"

/* Besides its times, a node has its memory, its shape and perhaps a colocation. */
#define N_FIXED_ATTRS 3

gboolean
pv_workload_json_sniff (const json_t *json)
{
  return !json_object_get (json, "format") && json_object_get (json, "nodes")
         && (json_object_get (json, "devices") || json_object_get (json, "link"));
}

static gboolean
read_device (json_t *json, GArray *devices, GError **error)
{
  json_t *memory = json_object_get (json, "memory_bytes");
  double bytes = INFINITY;
  const char *name;
  PvDevice *device;

  if (!pv_json_unpack_member (json, "name", PV_JSON_REQUIRED, error, "s", &name))
    return FALSE;
  if (!json_is_null (memory)
      && !pv_json_unpack_member (json, "memory_bytes", PV_JSON_OPTIONAL, error, "F", &bytes))
    return FALSE;
  if (!pv_devices_append (devices, NULL, name, PV_BACKEND_PLANNED, error))
    return FALSE;

  device = &g_array_index (devices, PvDevice, devices->len - 1);
  return pv_profile_set (&device->profile, PV_FIGURE_MEMORY, bytes, error);
}

PvMachine *
pv_workload_json_read_machine (json_t *json, GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  json_t *item;
  PvLinkSpeed link;
  size_t i;

  if (!pv_json_unpack_member (json, "devices", PV_JSON_REQUIRED, error, "[]"))
    return NULL;
  if (!pv_json_unpack_member (json, "link", PV_JSON_REQUIRED, error, "o", &item))
    return NULL;
  if (!pv_link_from_json (item, &link, error))
    {
      g_prefix_error (error, "link: ");
      return NULL;
    }
  json_array_foreach (json_object_get (json, "devices"), i, item)
    if (!read_device (item, devices, error))
      {
        g_prefix_error (error, "devices[%zu]: ", i);
        return NULL;
      }
  return pv_machine_new_from_devices (devices, (PvLinkSpeed[PV_N_ROUTES]){ link, link, link }, error);
}

static gboolean
read_amount (json_t *json, const char *key, double *amount, GError **error)
{
  json_t *member = json_object_get (json, key);

  *amount = json_number_value (member);
  if (!json_is_number (member) || *amount < 0 || *amount > PV_MAX_FIGURE)
    return pv_fail (error, PV_ERROR_FILE, _ ("%s must be a number from 0 to %g"), key, PV_MAX_FIGURE);
  return TRUE;
}

static PvValue
make_string (PvArena *arena, const char *prefix, const char *text)
{
  g_autofree char *joined = g_strconcat (prefix, text, NULL);

  return (PvValue){
    .kind = PV_VALUE_STRING,
    .length = (guint) strlen (joined),
    .s = pv_arena_strdup (arena, joined),
  };
}

static PvValue
make_list_of_one (PvArena *arena, PvValue item)
{
  const PvValue *items = pv_arena_memdup (arena, &item, sizeof item);

  return (PvValue){ .kind = PV_VALUE_LIST, .length = 1, .items = items };
}

static gboolean
read_times (json_t *times, PvArena *arena, PvAttr *attrs, guint *n_attrs, GError **error)
{
  const char *type;
  json_t *item;

  json_object_foreach (times, type, item)
    {
      char digits[G_ASCII_DTOSTR_BUF_SIZE];
      double time;

      if (!read_amount (times, type, &time, error))
        {
          g_prefix_error (error, "time_us: ");
          return FALSE;
        }

      /* The short form, unless it would read back as another number. */
      g_ascii_formatd (digits, sizeof digits, "%.15g", time);
      if (g_ascii_strtod (digits, NULL) != time)
        g_ascii_dtostr (digits, sizeof digits, time);
      attrs[(*n_attrs)++] = (PvAttr){
        .name = make_string (arena, PV_GIVEN_TIME_ATTR, type).s,
        .value = make_string (arena, "", digits),
      };
    }
  return TRUE;
}

/* @leaders has the name of the first node of each colocation group. */
static void
add_colocation (json_t *group, GHashTable *leaders, PvArena *arena, PvNode *node, PvAttr *attrs)
{
  char *key = json_dumps (group, JSON_ENCODE_ANY);
  const char *leader = g_hash_table_lookup (leaders, key);

  if (leader)
    attrs[node->n_attrs++] = (PvAttr){
      .name = PV_COLOCATION_ATTR,
      .value = make_list_of_one (arena, make_string (arena, PV_COLOCATION_PREFIX, leader)),
    };
  g_hash_table_insert (leaders, key, (gpointer) (leader ? leader : node->name));
}

static gboolean
read_inputs (json_t *list, PvArena *arena, PvNode *node, GError **error)
{
  PvInput *inputs = pv_arena_new0 (arena, PvInput, json_array_size (list));
  json_t *item;
  size_t i;

  json_array_foreach (list, i, item)
    {
      if (!json_is_string (item))
        return pv_fail (error, PV_ERROR_FILE, _ ("an input is the name of a node"));
      inputs[i].node = pv_arena_strdup (arena, json_string_value (item));
    }
  node->inputs = inputs;
  node->n_inputs = (guint) json_array_size (list);
  node->n_data_inputs = node->n_inputs;
  return TRUE;
}

static gboolean
read_node (json_t *json, GHashTable *leaders, PvArena *arena, PvNode *node, GError **error)
{
  json_t *times = json_object_get (json, "time_us");
  json_t *group = json_object_get (json, "colocate");
  PvAttr *attrs = pv_arena_new0 (arena, PvAttr, N_FIXED_ATTRS + json_object_size (times));
  PvShape *shape = pv_arena_new0 (arena, PvShape, 1);
  double output, memory;
  const char *name;

  if (!pv_json_unpack_member (json, "name", PV_JSON_REQUIRED, error, "s", &name))
    return FALSE;
  *node = (PvNode){
    .name = pv_arena_strdup (arena, name),
    .op = PV_GIVEN_OP,
    .device = g_intern_static_string (""),
    .attrs = attrs,
    .origin = PV_NO_ORIGIN,
  };
  if (!name[0])
    return pv_fail (error, PV_ERROR_FILE, _ ("a node needs a name"));
  if (!pv_json_unpack_member (json, "inputs", PV_JSON_REQUIRED, error, "[]"))
    return FALSE;
  if (!pv_json_unpack_member (json, "time_us", PV_JSON_REQUIRED, error, "{}"))
    return FALSE;
  if (!read_amount (json, "output_bytes", &output, error))
    return FALSE;
  if (!read_amount (json, "memory_bytes", &memory, error))
    return FALSE;
  if (!read_times (times, arena, attrs, &node->n_attrs, error))
    return FALSE;

  *shape = (PvShape){ .rank = 1, .dim = { (gint64) ceil (output) } };
  attrs[node->n_attrs++] = (PvAttr){
    .name = PV_GIVEN_MEMORY_ATTR,
    .value = { .kind = PV_VALUE_INT, .i = (gint64) ceil (memory) },
  };
  attrs[node->n_attrs++] = (PvAttr){
    .name = PV_DECLARED_SHAPES_ATTR,
    .value = make_list_of_one (arena, (PvValue){ .kind = PV_VALUE_SHAPE, .shape = shape }),
  };
  if (group && !json_is_null (group))
    add_colocation (group, leaders, arena, node, attrs);
  return read_inputs (json_object_get (json, "inputs"), arena, node, error);
}

PvGraph *
pv_workload_json_read_graph (json_t *json, GError **error)
{
  g_autoptr (GHashTable) leaders = g_hash_table_new_full (g_str_hash, g_str_equal, free, NULL);
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  json_t *item;
  size_t i;

  if (!pv_json_unpack_member (json, "nodes", PV_JSON_REQUIRED, error, "[]"))
    return NULL;
  json_array_foreach (json_object_get (json, "nodes"), i, item)
    {
      PvNode *node = pv_arena_new0 (arena, PvNode, 1);

      g_ptr_array_add (nodes, node);
      if (!read_node (item, leaders, arena, node, error))
        {
          g_prefix_error (error, "nodes[%zu] '%s': ", i, node->name ? node->name : "");
          return NULL;
        }
    }
  return pv_graph_new (arena, (const PvNode *const *) nodes->pdata, nodes->len, NULL, error);
}

/* One workload may serve machines with and without a GPU. */
static gboolean
is_plausible_type (const char *type, const PvMachine *machine)
{
  for (guint i = 0; i < machine->n_types; i++)
    if (g_ascii_strcasecmp (type, machine->types[i]) == 0)
      return TRUE;
  return g_ascii_strcasecmp (type, "CPU") == 0 || g_ascii_strcasecmp (type, "GPU") == 0;
}

static void
note_slips_of_node (json_t *json, const PvMachine *machine, GPtrArray *notes)
{
  static const char *const keys[] = { "name",     "inputs", "output_bytes", "memory_bytes", "time_us",
                                      "colocate", NULL };
  const char *type;
  json_t *time;

  pv_json_note_unknown_keys (json, keys, PV_JSON_OWNER_NODE, notes);
  json_object_foreach (json_object_get (json, "time_us"), type, time)
    if (!is_plausible_type (type, machine))
      pv_notes_add_slip (notes, _ ("time_us has a time for '%s', but no device is of that type"), type);
}

void
pv_workload_json_note_slips (json_t *json, const PvMachine *machine, GPtrArray *notes)
{
  static const char *const keys[] = { "devices", "link", "nodes", NULL };
  static const char *const device_keys[] = { "name", "memory_bytes", NULL };
  json_t *item;
  size_t i;

  pv_json_note_unknown_keys (json, keys, PV_JSON_OWNER_WORKLOAD, notes);
  pv_link_note_slips (json_object_get (json, "link"), notes);
  json_array_foreach (json_object_get (json, "devices"), i, item)
    pv_json_note_unknown_keys (item, device_keys, PV_JSON_OWNER_DEVICE, notes);
  json_array_foreach (json_object_get (json, "nodes"), i, item)
    note_slips_of_node (item, machine, notes);
}
