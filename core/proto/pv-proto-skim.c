/* Reads a file into pages of zeros, of which only those that are written take memory. Each byte keeps its
 * offset. To map the file instead would end the program if an exporter then wrote it anew. */
#include <errno.h>
#include <sys/mman.h>

#include "core/base/pv-file.h"
#include "core/proto/pv-proto.h"

/* A tag and a length, which are varints. */
#define MAX_HEADER_SIZE 20

/* At least so much is read at once. */
#define BLOCK_SIZE 8192

typedef FILE Stream;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Stream, fclose)

typedef struct
{
  guint8 *data;
  gsize size;
} Pages;

typedef struct
{
  Stream *stream;
  Pages pages;
  const guint8 *frontier; /* what lies before it has been read or passed over */
  gboolean has_failed;
} Skimmer;

static void
free_pages (gpointer data)
{
  g_autofree Pages *pages = data;

  munmap (pages->data, pages->size);
}

static void
read_up_to (Skimmer *self, const guint8 *end)
{
  gsize offset = (gsize) (self->frontier - self->pages.data);
  gsize size;

  if (end <= self->frontier || self->has_failed)
    return;

  size = MIN (MAX ((gsize) (end - self->frontier), BLOCK_SIZE), self->pages.size - offset);
  self->has_failed = fseeko (self->stream, (off_t) offset, SEEK_SET) != 0
                     || fread (self->pages.data + offset, 1, size, self->stream) != size;
  self->frontier += size;
}

static void
skim_message (Skimmer *self, PvWire wire, const PvProtoField *message, guint depth)
{
  while (!self->has_failed)
    {
      const PvProtoField *known;
      PvWireField field;
      gboolean is_large;

      read_up_to (self, wire.at + MIN (pv_wire_get_size (wire), MAX_HEADER_SIZE));
      if (!pv_wire_next (&wire, &field))
        return;

      known = pv_proto_find_field (message, field.number);
      is_large = known && pv_wire_get_size (field.payload) > PV_PROTO_MAX_SMALL_SIZE;
      if (is_large && known->is_bulk)
        self->frontier = MAX (self->frontier, field.payload.end);
      else if (is_large && known->kind == PV_PROTO_MESSAGE && depth < PV_PROTO_MAX_DEPTH)
        skim_message (self, field.payload, known->message, depth + 1);
      else
        read_up_to (self, field.payload.end);
    }
}

static GBytes *
skim_stream (Stream *stream, gsize size, const PvProtoField *message, GError **error)
{
  guint8 *data =
      mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  Skimmer self = { .stream = stream, .pages = { .data = data, .size = size }, .frontier = data };
  g_autoptr (GBytes) content = NULL;

  if (data == MAP_FAILED)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE, g_strerror (errno));
      return NULL;
    }
  content = g_bytes_new_with_free_func (data, size, free_pages, g_memdup2 (&self.pages, sizeof self.pages));

  /* The few bytes before each weight would take a huge page. */
  madvise (data, size, MADV_NOHUGEPAGE);
  skim_message (&self, pv_wire_from_data (data, size), message, 0);
  if (self.has_failed)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE, _ ("it could not be read to its end"));
      return NULL;
    }
  return g_steal_pointer (&content);
}

GBytes *
pv_proto_skim_file (const char *path, const PvProtoField *message, GError **error)
{
  g_autoptr (Stream) stream = NULL;
  GStatBuf status;
  GBytes *content;

  g_return_val_if_fail (path != NULL && message != NULL, NULL);

  if (g_stat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size > 0
      && status.st_size <= PV_MAX_FILE_SIZE)
    stream = g_fopen (path, "rbe");

  /* The plain reader takes a pipe, and names whatever else is wrong. */
  if (!stream)
    return pv_file_read (path, error);

  content = skim_stream (stream, (gsize) status.st_size, message, error);
  if (!content)
    pv_file_blame (path, error);
  return content;
}
