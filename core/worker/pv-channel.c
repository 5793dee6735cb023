#define _GNU_SOURCE /* for memfd_create() and fallocate() */

#include "core/worker/pv-channel.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixconnection.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/base/pv-error.h"

/* In bytes. */
#define LARGEST_IN_SOCKET (64 << 10)

/* What follows is a GVariant of the type "v", or the descriptor of the memory that holds one. */
typedef struct
{
  guint64 kind;
  guint64 size;
} Header;

GSocketConnection *
pv_channel_new (int descriptor, GError **error)
{
  g_autoptr (GSocket) socket = g_socket_new_from_fd (descriptor, error);

  return socket ? g_socket_connection_factory_create_connection (socket) : NULL;
}

static gboolean
write_all (GSocketConnection *self, gconstpointer data, gsize size, GCancellable *cancellable, GError **error)
{
  GOutputStream *out = g_io_stream_get_output_stream (G_IO_STREAM (self));

  return g_output_stream_write_all (out, data, size, NULL, cancellable, error);
}

/* The pages are claimed first. Otherwise a lack of memory would show as a signal. */
static gboolean
fill_shared_memory (int descriptor, GVariant *content, GError **error)
{
  gsize size = g_variant_get_size (content);
  gpointer memory = MAP_FAILED;
  g_autofree char *amount = NULL;

  if (descriptor >= 0 && fallocate (descriptor, 0, 0, (off_t) size) == 0)
    memory = mmap (NULL, size, PROT_WRITE, MAP_SHARED | MAP_POPULATE, descriptor, 0);
  if (memory != MAP_FAILED)
    {
      g_variant_store (content, memory);
      munmap (memory, size);
      return TRUE;
    }

  amount = g_format_size (size);
  return pv_fail (error, PV_ERROR_RUN, _ ("%s of shared memory cannot be had: %s"), amount,
                  g_strerror (errno));
}

static gboolean
send_shared (GSocketConnection *self, const Header *header, GVariant *content, GCancellable *cancellable,
             GError **error)
{
  int descriptor = memfd_create ("placeviz", MFD_CLOEXEC);
  gboolean is_sent = fill_shared_memory (descriptor, content, error)
                     && write_all (self, header, sizeof *header, cancellable, error)
                     && g_unix_connection_send_fd (G_UNIX_CONNECTION (self), descriptor, cancellable, error);

  if (descriptor >= 0)
    close (descriptor);
  return is_sent;
}

gboolean
pv_channel_send (GSocketConnection *self, PvMessageKind kind, GVariant *body, GCancellable *cancellable,
                 GError **error)
{
  g_autoptr (GVariant) content = g_variant_ref_sink (g_variant_new_variant (body));
  Header header = { .kind = kind, .size = g_variant_get_size (content) };

  g_return_val_if_fail (G_IS_UNIX_CONNECTION (self), FALSE);

  if (header.size > LARGEST_IN_SOCKET)
    return send_shared (self, &header, content, cancellable, error);
  return write_all (self, &header, sizeof header, cancellable, error)
         && write_all (self, g_variant_get_data (content), header.size, cancellable, error);
}

static gboolean
read_all (GSocketConnection *self, gpointer data, gsize size, GCancellable *cancellable, GError **error)
{
  GInputStream *in = g_io_stream_get_input_stream (G_IO_STREAM (self));
  gsize n_read;

  if (!g_input_stream_read_all (in, data, size, &n_read, cancellable, error))
    return FALSE;
  if (n_read < size)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED, _ ("the other process has ended"));
  return n_read == size;
}

static GBytes *
receive_shared (GSocketConnection *self, GCancellable *cancellable, GError **error)
{
  int descriptor = g_unix_connection_receive_fd (G_UNIX_CONNECTION (self), cancellable, error);
  g_autoptr (GMappedFile) memory = NULL;

  if (descriptor < 0)
    return NULL;
  memory = g_mapped_file_new_from_fd (descriptor, FALSE, error);
  close (descriptor);
  return memory ? g_mapped_file_get_bytes (memory) : NULL;
}

static GBytes *
receive_small (GSocketConnection *self, gsize size, GCancellable *cancellable, GError **error)
{
  g_autofree gpointer data = g_malloc (size);

  if (!read_all (self, data, size, cancellable, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

GVariant *
pv_channel_receive (GSocketConnection *self, PvMessageKind *kind, GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  g_autoptr (GVariant) content = NULL;
  Header header;

  g_return_val_if_fail (G_IS_UNIX_CONNECTION (self), NULL);

  if (!read_all (self, &header, sizeof header, cancellable, error))
    return NULL;
  if (header.size > LARGEST_IN_SOCKET)
    bytes = receive_shared (self, cancellable, error);
  else
    bytes = receive_small (self, header.size, cancellable, error);
  if (!bytes)
    return NULL;

  *kind = (PvMessageKind) header.kind;
  content = g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE_VARIANT, bytes, FALSE));
  return g_variant_get_variant (content);
}
