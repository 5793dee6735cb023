#include "core/run/pv-copy-route.h"

#include <string.h>

/* Many pages, and no whole number of words. */
#define PATTERN_SIZE ((gsize) 256 * 1024 + 3)

gboolean
pv_copy_route_send (PvCopyRoute route, const PvParcel *parcel, gpointer staging, GError **error)
{
  const PvOpenDevice *sender = parcel->sender;
  const PvOpenDevice *receiver = parcel->receiver;

  if (pv_copy_route_is_staged (route))
    return sender->backend->read (sender->context, parcel->from, staging, parcel->size, error)
           && receiver->backend->write (receiver->context, parcel->to, staging, parcel->size, error);
  if (sender->backend->is_host)
    return receiver->backend->write (receiver->context, parcel->to, pv_address_get_pointer (parcel->from),
                                     parcel->size, error);
  if (receiver->backend->is_host)
    return sender->backend->read (sender->context, parcel->from, pv_address_get_pointer (parcel->to),
                                  parcel->size, error);
  return sender->backend->copy (sender->context, parcel->from, receiver->context, parcel->to, parcel->size,
                                error);
}

/* The receiver starts with the opposite of each byte, so that none can be right without having been sent. */
static gboolean
send_pattern (PvCopyRoute route, const PvParcel *parcel, gpointer staging, gboolean *is_intact,
              GError **error)
{
  const PvOpenDevice *sender = parcel->sender;
  const PvOpenDevice *receiver = parcel->receiver;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree guint8 *pattern = g_malloc (parcel->size);
  g_autofree guint8 *arrived = g_malloc (parcel->size);

  for (gsize i = 0; i < parcel->size; i++)
    {
      pattern[i] = (guint8) g_rand_int (random);
      arrived[i] = (guint8) ~pattern[i];
    }
  if (!sender->backend->write (sender->context, parcel->from, pattern, parcel->size, error)
      || !receiver->backend->write (receiver->context, parcel->to, arrived, parcel->size, error)
      || !pv_copy_route_send (route, parcel, staging, error)
      || !receiver->backend->read (receiver->context, parcel->to, arrived, parcel->size, error))
    return FALSE;
  *is_intact = memcmp (arrived, pattern, parcel->size) == 0;
  return TRUE;
}

static gboolean
allocate (const PvOpenDevice *device, PvAddress *address, GError **error)
{
  address->block = device->backend->allocate (device->context, PATTERN_SIZE, error);
  return address->block != NULL;
}

static void
release (const PvOpenDevice *device, PvAddress address)
{
  if (address.block)
    device->backend->release (device->context, address.block, PATTERN_SIZE);
}

/* Sends the pattern through the sender's own kind of host memory, as a run would. */
static gboolean
stage_pattern (PvCopyRoute route, const PvParcel *parcel, gboolean *is_intact, GError **error)
{
  const PvOpenDevice *sender = parcel->sender;
  gpointer staging = sender->backend->allocate_on_host (sender->index, parcel->size, error);
  gboolean is_sent;

  if (!staging)
    return FALSE;
  is_sent = send_pattern (route, parcel, staging, is_intact, error);
  sender->backend->release_on_host (sender->index, staging, parcel->size);
  return is_sent;
}

static gboolean
try_route (PvCopyRoute route, const PvOpenDevice *sender, const PvOpenDevice *receiver, gboolean *is_intact,
           GError **error)
{
  PvParcel parcel = { .sender = sender, .receiver = receiver, .size = PATTERN_SIZE };
  gboolean is_sent = allocate (sender, &parcel.from, error) && allocate (receiver, &parcel.to, error);

  if (is_sent && pv_copy_route_is_staged (route))
    is_sent = stage_pattern (route, &parcel, is_intact, error);
  else if (is_sent)
    is_sent = send_pattern (route, &parcel, NULL, is_intact, error);
  release (receiver, parcel.to);
  release (sender, parcel.from);
  return is_sent;
}

/* Behind an IOMMU, cards may claim to reach each other and then deliver nothing, without any error. */
static gboolean
find_between_peers (const PvOpenDevice *sender, const PvOpenDevice *receiver, PvCopyRoute *route,
                    GError **error)
{
  gboolean is_direct;
  gboolean is_intact;

  if (!sender->backend->connect (sender->context, receiver->context, &is_direct, error))
    return FALSE;
  *route = is_direct ? PV_COPY_ROUTE_DIRECT : PV_COPY_ROUTE_DRIVER;
  if (!try_route (*route, sender, receiver, &is_intact, error))
    return FALSE;
  if (!is_intact)
    *route = PV_COPY_ROUTE_DETOUR;
  return TRUE;
}

gboolean
pv_copy_route_find (const PvOpenDevice *sender, const PvOpenDevice *receiver, PvCopyRoute *route,
                    GError **error)
{
  g_return_val_if_fail (route != NULL, FALSE);

  if (sender->backend == receiver->backend && sender->backend->copy)
    return find_between_peers (sender, receiver, route, error);
  if (sender->backend->is_host || receiver->backend->is_host)
    *route = PV_COPY_ROUTE_DIRECT;
  else
    *route = PV_COPY_ROUTE_HOST;
  return TRUE;
}

gboolean
pv_copy_route_check (PvCopyRoute route, const PvOpenDevice *sender, const PvOpenDevice *receiver,
                     GError **error)
{
  gboolean is_intact;

  g_return_val_if_fail (sender != NULL, FALSE);
  g_return_val_if_fail (receiver != NULL, FALSE);

  if (!try_route (route, sender, receiver, &is_intact, error))
    return FALSE;
  if (!is_intact)
    return pv_fail (error, PV_ERROR_RUN, _ ("the data arrived damaged"));
  return TRUE;
}
