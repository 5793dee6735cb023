/* How data gets from one device to another. While a route is being found or checked, no other thread may use
 * either device. */
#pragma once

#include "core/run/pv-hardware.h"

typedef enum
{
  PV_COPY_ROUTE_DIRECT, /* in one copy: one end is the host, or the devices reach each other */
  PV_COPY_ROUTE_DRIVER, /* through the host, which their driver sees to */
  PV_COPY_ROUTE_HOST,   /* through the host, by a read and a write */
  PV_COPY_ROUTE_DETOUR, /* by a read and a write, because their driver's own copy arrives damaged */
} PvCopyRoute;

/* The two ends of one copy, and its size in bytes. */
typedef struct
{
  const PvOpenDevice *sender;
  PvAddress from;
  const PvOpenDevice *receiver;
  PvAddress to;
  gsize size;
} PvParcel;

/* Readies the best route that works, and stores it in @route. A driver's own copy is trusted only once a
 * pattern has come through it. */
gboolean pv_copy_route_find (const PvOpenDevice *sender, const PvOpenDevice *receiver, PvCopyRoute *route,
                             GError **error);

/* Sends a pattern over @route, and fails unless it arrives as it was. */
gboolean pv_copy_route_check (PvCopyRoute route, const PvOpenDevice *sender, const PvOpenDevice *receiver,
                              GError **error);

/* Copies @parcel over @route, and returns when it has arrived. Call it on the sender's thread. If the route
 * is staged, @staging is host memory with room for the parcel. */
gboolean pv_copy_route_send (PvCopyRoute route, const PvParcel *parcel, gpointer staging, GError **error);

/* Whether a copy over @route needs host memory of ours to pass through. */
static inline gboolean
pv_copy_route_is_staged (PvCopyRoute route)
{
  return route == PV_COPY_ROUTE_HOST || route == PV_COPY_ROUTE_DETOUR;
}
