#include "core/frameworks/tensorflow/files/pv-checkpoint.h"

#include <gio/gio.h>
#include <string.h>

#include "core/base/pv-file.h"
#include "core/frameworks/tensorflow/files/pv-crc.h"
#include "core/frameworks/tensorflow/files/pv-little-endian.h"
#include "core/frameworks/tensorflow/files/pv-slice.h"
#include "core/frameworks/tensorflow/files/pv-tf-value.h"

#define TABLE_MAGIC G_GUINT64_CONSTANT (0xdb4775248b80fb57)
#define MAGIC_SIZE 8
#define FOOTER_SIZE 48
#define WORD_SIZE 4
#define TRAILER_SIZE (1 + WORD_SIZE) /* of a block: its compression, and its checksum */
#define UNCOMPRESSED 0
#define MAX_KEY_LENGTH 4096
#define BEFORE_SLICE "\t" /* in the name of a part */

enum
{
  HEADER_N_SHARDS = 1,
  HEADER_BYTE_ORDER = 2,
  ENTRY_DTYPE = 1,
  ENTRY_SHAPE = 2,
  ENTRY_SHARD = 3,
  ENTRY_OFFSET = 4,
  ENTRY_SIZE = 5,
  ENTRY_CRC = 6,
  ENTRY_SLICE = 7,
};

struct PvCheckpoint
{
  char *prefix;
  GBytes *index;
  GHashTable *entries; /* GBytes of a key to PvWire; the header is under "" */
};

/* What the checkpoint has of a tensor in one place. */
typedef struct
{
  PvSlice slice;
  GBytes *data;
} Piece;

/* The part of a block that is still to be read. Each key shares its start with the one before. */
typedef struct
{
  PvWire rest;
  GString *key;
  PvWire value;
} Cursor;

gboolean
pv_checkpoint_sniff (GBytes *content)
{
  PvWire all = pv_wire_from_bytes (content);

  return pv_wire_get_size (all) >= FOOTER_SIZE
         && pv_read_little_endian (all.end - MAGIC_SIZE, MAGIC_SIZE) == TABLE_MAGIC;
}

static gboolean
read_number (PvWire *wire, guint64 *value)
{
  return pv_wire_next_scalar (wire, PV_WIRE_VARINT, value);
}

/* Reads the place of a block from @handle, and gives its entries. The block must lie in @room, of which it
 * leaves only what comes after it. */
static gboolean
find_block (PvWire all, PvWire *handle, PvWire *room, PvWire *entries)
{
  guint64 total = pv_wire_get_size (all);
  guint64 offset, size, n_restarts;
  const guint8 *block, *trailer;

  if (!read_number (handle, &offset) || !read_number (handle, &size))
    return FALSE;
  if (offset > total || size < WORD_SIZE || size > total || offset + size + TRAILER_SIZE > total)
    return FALSE;
  block = all.at + offset;
  trailer = block + size;
  if (block < room->at)
    return FALSE;

  /* A block ends in the offsets of its restart points, and their number. */
  n_restarts = pv_read_little_endian (trailer - WORD_SIZE, WORD_SIZE);
  if (trailer[0] != UNCOMPRESSED || WORD_SIZE * (n_restarts + 1) > size)
    return FALSE;
  if (pv_masked_crc (block, size + 1) != pv_read_little_endian (trailer + 1, WORD_SIZE))
    return FALSE;

  *entries = pv_wire_from_data (block, size - WORD_SIZE * (n_restarts + 1));
  room->at = trailer;
  return TRUE;
}

static gboolean
advance (Cursor *self)
{
  guint64 n_shared, n_own, size;

  if (!read_number (&self->rest, &n_shared) || !read_number (&self->rest, &n_own)
      || !read_number (&self->rest, &size))
    return FALSE;
  if (n_shared > self->key->len || n_own > MAX_KEY_LENGTH - n_shared)
    return FALSE;
  if (n_own > pv_wire_get_size (self->rest) || size > pv_wire_get_size (self->rest) - n_own)
    return FALSE;
  g_string_append_len (g_string_truncate (self->key, n_shared), (const char *) self->rest.at, (gssize) n_own);
  self->value = (PvWire){ self->rest.at + n_own, self->rest.at + n_own + size };
  self->rest.at = self->value.end;
  return TRUE;
}

static gboolean
read_block (PvCheckpoint *self, PvWire block)
{
  g_autoptr (GString) key = g_string_new (NULL);

  for (Cursor cursor = { .rest = block, .key = key }; pv_wire_get_size (cursor.rest) > 0;)
    {
      if (!advance (&cursor))
        return FALSE;
      g_hash_table_insert (self->entries, g_bytes_new (key->str, key->len),
                           g_memdup2 (&cursor.value, sizeof cursor.value));
    }
  return TRUE;
}

static const PvWire *
find_entry (const PvCheckpoint *self, const char *name)
{
  g_autoptr (GBytes) key = g_bytes_new_static (name, strlen (name));

  return g_hash_table_lookup (self->entries, key);
}

/* The footer leads to a block that lists the others. */
static gboolean
read_table (PvCheckpoint *self)
{
  g_autoptr (GString) key = g_string_new (NULL);
  PvWire all = pv_wire_from_bytes (self->index);
  PvWire footer = { all.end - FOOTER_SIZE, all.end };
  PvWire room = all;
  PvWire block;
  Cursor blocks = { .key = key };
  guint64 meta_offset, meta_size;

  if (!read_number (&footer, &meta_offset) || !read_number (&footer, &meta_size))
    return FALSE;
  if (!find_block (all, &footer, &(PvWire){ all.at, all.end }, &blocks.rest))
    return FALSE;
  while (pv_wire_get_size (blocks.rest) > 0)
    {
      if (!advance (&blocks))
        return FALSE;
      if (!find_block (all, &blocks.value, &room, &block))
        return FALSE;
      if (!read_block (self, block))
        return FALSE;
    }
  return find_entry (self, "") != NULL;
}

char *
pv_checkpoint_dup_index_path (const char *prefix)
{
  return g_strconcat (prefix, ".index", NULL);
}

PvCheckpoint *
pv_checkpoint_new (GBytes *index, const char *prefix, GError **error)
{
  g_autoptr (PvCheckpoint) self = g_new (PvCheckpoint, 1);
  g_autofree char *path = pv_checkpoint_dup_index_path (prefix);

  *self = (PvCheckpoint){ .prefix = g_strdup (prefix),
                          .index = g_bytes_ref (index),
                          .entries = g_hash_table_new_full (g_bytes_hash, g_bytes_equal,
                                                            (GDestroyNotify) g_bytes_unref, g_free) };
  if (pv_checkpoint_sniff (index) && read_table (self))
    return g_steal_pointer (&self);
  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it is damaged, or not the index of a checkpoint"));
  pv_file_blame (path, error);
  return NULL;
}

PvCheckpoint *
pv_checkpoint_open (const char *prefix, GError **error)
{
  g_autofree char *path = pv_checkpoint_dup_index_path (prefix);
  g_autoptr (GBytes) index = pv_file_read (path, error);

  return index ? pv_checkpoint_new (index, prefix, error) : NULL;
}

void
pv_checkpoint_free (PvCheckpoint *self)
{
  g_hash_table_unref (self->entries);
  g_bytes_unref (self->index);
  g_free (self->prefix);
  g_free (self);
}

char *
pv_checkpoint_name_part (const char *tensor, const char *slice)
{
  return slice[0] ? g_strconcat (tensor, BEFORE_SLICE, slice, NULL) : g_strdup (tensor);
}

/* Names the index in @error, and returns FALSE. */
G_GNUC_PRINTF (4, 5)
static gboolean
refuse (const PvCheckpoint *self, GError **error, PvError code, const char *format, ...)
{
  g_autofree char *path = pv_checkpoint_dup_index_path (self->prefix);
  va_list args;

  va_start (args, format);
  g_propagate_error (error, g_error_new_valist (PV_ERROR, (int) code, format, args));
  va_end (args);
  pv_file_blame (path, error);
  return FALSE;
}

/* Gives @tensor its type and its shape. */
static gboolean
describe_tensor (const PvCheckpoint *self, const char *name, PvTensor *tensor, GError **error)
{
  const PvWire *entry = find_entry (self, name);

  if (!entry || !name[0])
    return refuse (self, error, PV_ERROR_FILE, _ ("it has no tensor '%s'"), name);
  if (pv_wire_get_value (*find_entry (self, ""), HEADER_BYTE_ORDER) != 0)
    return refuse (self, error, PV_ERROR_UNSUPPORTED, _ ("it is big-endian, which Placeviz does not read"));

  tensor->dtype = (PvDType) pv_wire_get_value (*entry, ENTRY_DTYPE);
  if (!pv_dtype_is_runnable (tensor->dtype))
    return refuse (self, error, PV_ERROR_UNSUPPORTED, _ ("'%s' has the type %s, which Placeviz does not run"),
                   name, pv_dtype_get_name (tensor->dtype));
  if (!pv_tf_read_shape (pv_wire_get (*entry, ENTRY_SHAPE), &tensor->shape)
      || pv_shape_bytes (&tensor->shape, tensor->dtype) == PV_UNKNOWN)
    return refuse (self, error, PV_ERROR_FILE,
                   _ ("the shape of '%s' is damaged, or has more than %d dimensions"), name, PV_MAX_RANK);
  return TRUE;
}

/* The bytes that @entry points to, which must be @size. */
static GBytes *
read_data (const PvCheckpoint *self, const char *name, PvWire entry, gint64 size, GError **error)
{
  g_autofree char *path =
      g_strdup_printf ("%s.data-%05u-of-%05u", self->prefix, (guint) pv_wire_get_value (entry, ENTRY_SHARD),
                       (guint) pv_wire_get_value (*find_entry (self, ""), HEADER_N_SHARDS));
  g_autoptr (GBytes) data = NULL;

  if (pv_wire_get_value (entry, ENTRY_SIZE) != (guint64) size)
    {
      refuse (self, error, PV_ERROR_FILE, _ ("the size of '%s' does not suit its shape"), name);
      return NULL;
    }
  data = pv_file_read_part (path, pv_wire_get_value (entry, ENTRY_OFFSET), (guint64) size, error);
  if (!data)
    return NULL;
  if (pv_masked_crc (g_bytes_get_data (data, NULL), g_bytes_get_size (data))
      == pv_wire_get_value (entry, ENTRY_CRC))
    return g_steal_pointer (&data);
  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("'%s' is damaged: its checksum is wrong"), name);
  pv_file_blame (path, error);
  return NULL;
}

static gboolean
add_piece (const PvCheckpoint *self, const char *name, PvWire entry, const PvSlice *slice, PvDType dtype,
           GArray *pieces, GError **error)
{
  Piece piece = { .slice = *slice,
                  .data = read_data (self, name, entry, pv_shape_bytes (&slice->shape, dtype), error) };

  if (!piece.data)
    return FALSE;
  g_array_append_val (pieces, piece);
  return TRUE;
}

/* Those that hold any of @wanted. The entry of a tensor in slices lists them, and each has an entry of its
 * own. */
static gboolean
read_pieces (const PvCheckpoint *self, const char *name, const PvTensor *whole, const PvSlice *wanted,
             GArray *pieces, GError **error)
{
  PvWire entry = *find_entry (self, name);
  PvWireField any;

  if (!pv_wire_find (entry, ENTRY_SLICE, &any))
    return add_piece (self, name, entry, &(PvSlice){ .shape = whole->shape }, whole->dtype, pieces, error);

  PV_FOR_EACH_FIELD (listed, entry, ENTRY_SLICE)
    {
      g_autoptr (GBytes) key = NULL;
      const PvWire *own_entry;
      PvSlice slice, shared;

      if (listed.type != PV_WIRE_BYTES || !pv_slice_read (listed.payload, &whole->shape, &slice))
        return refuse (self, error, PV_ERROR_FILE, _ ("a slice of '%s' does not suit its shape"), name);
      shared = pv_slice_intersect (&slice, wanted);
      if (pv_shape_count (&shared.shape) == 0)
        continue;

      key = pv_slice_dup_key (name, listed.payload);
      own_entry = g_hash_table_lookup (self->entries, key);
      if (!own_entry)
        return refuse (self, error, PV_ERROR_FILE, _ ("a slice of '%s' is missing"), name);
      if (!add_piece (self, name, *own_entry, &slice, whole->dtype, pieces, error))
        return FALSE;
    }
  return TRUE;
}

/* NULL if the pieces leave a gap. */
static GBytes *
join_pieces (const GArray *pieces, const PvSlice *wanted, PvDType dtype)
{
  gsize size = (gsize) pv_shape_bytes (&wanted->shape, dtype), n_read = 0;
  gsize count = (gsize) pv_shape_count (&wanted->shape);
  g_autofree guint8 *is_filled = NULL;
  g_autofree guint8 *data = NULL;

  if (count == 0)
    return g_bytes_new (NULL, 0);
  if (pieces->len == 1 && pv_shape_equal (&g_array_index (pieces, Piece, 0).slice.shape, &wanted->shape)
      && memcmp (g_array_index (pieces, Piece, 0).slice.start, wanted->start, sizeof wanted->start) == 0)
    return g_bytes_ref (g_array_index (pieces, Piece, 0).data);

  /* A shape is only a claim, so it gets no more memory than its data has taken. */
  for (guint i = 0; i < pieces->len; i++)
    n_read += g_bytes_get_size (g_array_index (pieces, Piece, i).data);
  if (n_read < size)
    return NULL;

  data = g_malloc (size);
  is_filled = g_malloc0 (count);
  for (guint i = 0; i < pieces->len; i++)
    {
      const Piece *piece = &g_array_index (pieces, Piece, i);

      pv_slice_copy (&piece->slice, g_bytes_get_data (piece->data, NULL), wanted, data, size / count,
                     is_filled);
    }
  return memchr (is_filled, FALSE, count) ? NULL : g_bytes_new_take (g_steal_pointer (&data), size);
}

static void
clear_piece (gpointer data)
{
  g_bytes_unref (((Piece *) data)->data);
}

static PvTensor *
read_slice (const PvCheckpoint *self, const char *name, const PvTensor *whole, const PvSlice *wanted,
            GError **error)
{
  g_autoptr (GArray) pieces = g_array_new (FALSE, FALSE, sizeof (Piece));
  GBytes *data;

  g_array_set_clear_func (pieces, clear_piece);
  if (!read_pieces (self, name, whole, wanted, pieces, error))
    return NULL;
  data = join_pieces (pieces, wanted, whole->dtype);
  if (data)
    return pv_tensor_new (whole->dtype, &wanted->shape, data);
  refuse (self, error, PV_ERROR_FILE, _ ("the slices of '%s' leave a gap"), name);
  return NULL;
}

PvTensor *
pv_checkpoint_read (const PvCheckpoint *self, const char *key, GError **error)
{
  const char *part = strstr (key, BEFORE_SLICE);
  g_autofree char *name = part ? g_strndup (key, (gsize) (part - key)) : g_strdup (key);
  PvTensor whole = { 0 };
  PvSlice wanted;

  if (!describe_tensor (self, name, &whole, error))
    return NULL;
  wanted = (PvSlice){ .shape = whole.shape };
  if (part && !pv_slice_parse (part + 1, &whole.shape, &wanted))
    {
      refuse (self, error, PV_ERROR_FILE, _ ("'%s' has the shape %s, and so no part '%s'"), name,
              PV_SHAPE_TEXT (&whole.shape), part + 1);
      return NULL;
    }
  return read_slice (self, name, &whole, &wanted, error);
}
