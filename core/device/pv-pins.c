#include "core/device/pv-pins.h"

#include <string.h>

#include "core/base/pv-hash.h"
#include "core/base/pv-name.h"

typedef struct
{
  PvPin pin;
  PvDeviceSpec spec;
  guint same_scope; /* 1 + the index of the previous pin on this scope, or 0 */
} Entry;

struct PvPins
{
  Entry *entries;
  guint n_entries;
  GHashTable *by_scope; /* to 1 + the index of its last pin */
  GArray *lengths;      /* gsize: those that its scopes have, in rising order */
};

/* The last merge that a pin made: neighbouring nodes mostly start from the same string. */
typedef struct
{
  const char *before;
  const char *after;
} Memo;

gboolean
pv_pin_init (PvPin *self, const char *scope, const char *spec, GError **error)
{
  g_autofree char *trimmed = g_strdup (scope);
  PvDeviceSpec parsed;

  if (!pv_device_spec_parse (spec, &parsed, error))
    return FALSE;

  /* tf.name_scope hands out its scopes with a final slash. */
  if (g_str_has_suffix (trimmed, "/"))
    trimmed[strlen (trimmed) - 1] = '\0';
  *self = (PvPin){ .scope = g_intern_string (trimmed), .spec = pv_device_spec_to_string (&parsed) };
  return TRUE;
}

gboolean
pv_pin_covers (const PvPin *self, const char *name)
{
  if (self->node_only)
    return g_str_equal (name, self->scope);
  return pv_name_is_in_scope (name, self->scope);
}

GArray *
pv_scopes_new (const char *name, gboolean node_only)
{
  GArray *scopes = g_array_new (FALSE, FALSE, sizeof (PvPin));
  PvPin scope = { .scope = name, .spec = "", .node_only = node_only };

  g_array_append_val (scopes, scope);
  return scopes;
}

static void
add_length (PvPins *self, gsize length)
{
  guint at = 0;

  while (at < self->lengths->len && g_array_index (self->lengths, gsize, at) < length)
    at++;
  if (at == self->lengths->len || g_array_index (self->lengths, gsize, at) != length)
    g_array_insert_val (self->lengths, at, length);
}

PvPins *
pv_pins_new (const PvPin *pins, guint n_pins)
{
  PvPins *self = g_atomic_rc_box_new0 (PvPins);

  self->entries = g_new0 (Entry, n_pins);
  self->n_entries = n_pins;
  self->by_scope = g_hash_table_new (pv_hash_name, g_str_equal);
  self->lengths = g_array_new (FALSE, FALSE, sizeof (gsize));
  for (guint i = 0; i < n_pins; i++)
    {
      Entry *entry = &self->entries[i];

      entry->pin = (PvPin){
        .scope = g_intern_string (pins[i].scope),
        .spec = g_intern_string (pins[i].spec ? pins[i].spec : ""),
        .node_only = pins[i].node_only,
      };
      if (i > 0 && entry->pin.spec == entry[-1].pin.spec)
        entry->spec = entry[-1].spec;
      else
        pv_device_spec_parse (entry->pin.spec, &entry->spec, NULL);
      entry->same_scope = GPOINTER_TO_UINT (g_hash_table_lookup (self->by_scope, entry->pin.scope));
      g_hash_table_insert (self->by_scope, (gpointer) entry->pin.scope, GUINT_TO_POINTER (i + 1));
      add_length (self, strlen (entry->pin.scope));
    }
  return self;
}

PvPins *
pv_pins_new_from_array (const GArray *pins)
{
  return pv_pins_new ((gconstpointer) pins->data, pins->len);
}

PvPins *
pv_pins_ref (PvPins *self)
{
  return self ? g_atomic_rc_box_acquire (self) : NULL;
}

static void
clear (gpointer data)
{
  PvPins *self = data;

  g_hash_table_unref (self->by_scope);
  g_array_unref (self->lengths);
  g_free (self->entries);
}

void
pv_pins_unref (PvPins *self)
{
  if (self)
    g_atomic_rc_box_release_full (self, clear);
}

gboolean
pv_pins_equal (const PvPins *a, const PvPins *b)
{
  if (pv_pins_get_n_pins (a) != pv_pins_get_n_pins (b))
    return FALSE;
  for (guint i = 0; i < pv_pins_get_n_pins (a); i++)
    {
      const PvPin *x = pv_pins_get_pin (a, i);
      const PvPin *y = pv_pins_get_pin (b, i);

      if (x->scope != y->scope || x->spec != y->spec || x->node_only != y->node_only)
        return FALSE;
    }
  return TRUE;
}

guint
pv_pins_get_n_pins (const PvPins *self)
{
  return self ? self->n_entries : 0;
}

const PvPin *
pv_pins_get_pin (const PvPins *self, guint index)
{
  g_return_val_if_fail (index < pv_pins_get_n_pins (self), NULL);

  return &self->entries[index].pin;
}

GArray *
pv_pins_dup_array (const PvPins *self)
{
  GArray *pins = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint i = 0; i < pv_pins_get_n_pins (self); i++)
    g_array_append_val (pins, self->entries[i].pin);
  return pins;
}

static void
find_on_scope (const PvPins *self, const char *scope, gboolean is_node, GArray *found)
{
  for (guint next = GPOINTER_TO_UINT (g_hash_table_lookup (self->by_scope, scope)); next > 0;
       next = self->entries[next - 1].same_scope)
    {
      guint index = next - 1;

      if (is_node || !self->entries[index].pin.node_only)
        g_array_append_val (found, index);
    }
}

static int
compare_indices (gconstpointer a, gconstpointer b)
{
  return (int) *(const guint *) a - (int) *(const guint *) b;
}

/* Looks up the name's scopes, so that many pins cost little more than few. */
static void
add_covering (const PvPins *self, const char *name, gboolean is_node, GString *scratch, GArray *found)
{
  gsize whole = strlen (name);

  for (guint i = 0; i < self->lengths->len && g_array_index (self->lengths, gsize, i) <= whole; i++)
    {
      gsize length = g_array_index (self->lengths, gsize, i);

      if (length == whole)
        find_on_scope (self, name, is_node, found);
      else if (length == 0 || name[length] == '/')
        {
          g_string_truncate (scratch, 0);
          g_string_append_len (scratch, name, (gssize) length);
          find_on_scope (self, scratch->str, FALSE, found);
        }
    }
}

/* Sets @found to the pins in their order. One that covers both names is there twice, which changes nothing.
 */
static void
find_covering (const PvPins *self, PvPinned pinned, gboolean is_node, GString *scratch, GArray *found)
{
  if (found->len > 0)
    g_array_set_size (found, 0);
  add_covering (self, pinned.name, is_node, scratch, found);
  if (pinned.path)
    add_covering (self, pinned.path, is_node, scratch, found);
  if (found->len > 1)
    g_array_sort (found, compare_indices);
}

static const PvPin *
find_last_covering (const PvPins *self, PvPinned pinned, gboolean is_node)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GString) scratch = g_string_new (NULL);

  if (!self)
    return NULL;
  find_covering (self, pinned, is_node, scratch, found);
  if (found->len == 0)
    return NULL;
  return &self->entries[g_array_index (found, guint, found->len - 1)].pin;
}

const PvPin *
pv_pins_find_covering (const PvPins *self, const char *name, gboolean is_node)
{
  return find_last_covering (self, (PvPinned){ .name = name }, is_node);
}

const PvPin *
pv_pins_find_for_node (const PvPins *self, PvPinned node)
{
  return find_last_covering (self, node, TRUE);
}

static const char *
apply_one (const Entry *entry, Memo *memo, const char *device)
{
  if (entry->pin.spec[0] == '\0')
    return entry->pin.spec;
  if (memo->before != device)
    *memo = (Memo){ .before = device, .after = pv_device_spec_nest (device, &entry->spec) };
  return memo->after;
}

/* Neighbours mostly start alike, for longer than any scope that is pinned. */
static gboolean
has_same_pins (const PvPins *self, PvPinned a, PvPinned b)
{
  gsize longest = g_array_index (self->lengths, gsize, self->lengths->len - 1);

  return !a.path && !b.path && strncmp (a.name, b.name, longest + 1) == 0;
}

void
pv_pins_apply (const PvPins *self, guint n_nodes, const PvPinned *nodes, const char **devices)
{
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autofree Memo *memos = NULL;

  if (pv_pins_get_n_pins (self) == 0)
    return;

  memos = g_new0 (Memo, self->n_entries);
  for (guint node = 0; node < n_nodes; node++)
    {
      if (node == 0 || !has_same_pins (self, nodes[node - 1], nodes[node]))
        find_covering (self, nodes[node], TRUE, scratch, found);
      for (guint i = 0; i < found->len; i++)
        {
          guint index = g_array_index (found, guint, i);

          devices[node] = apply_one (&self->entries[index], &memos[index], devices[node]);
        }
    }
}
