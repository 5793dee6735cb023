/* A value as a run holds it from one program to the next: a tensor on a device or on the host, a handle, or a
 * list. Data belong to the thread that leads the run. */
#pragma once

#include "core/graph/pv-tensor.h"

/* A piece of a device's memory. */
typedef struct PvMemoryBlock PvMemoryBlock;
struct PvMemoryBlock
{
  grefcount references;
  guint device;
  gpointer memory;
  gsize size;

  /* Is called when the last reference goes. */
  void (*give_back) (PvMemoryBlock *self);
};

PvMemoryBlock *pv_memory_block_ref (PvMemoryBlock *self);
void pv_memory_block_unref (PvMemoryBlock *self);

typedef struct
{
  grefcount references;
  PvDType dtype; /* unknown for the mere news that a node has run */
  PvShape shape;
  gboolean is_constant; /* every step would give the same */

  /* A tensor that has elements is in at least one of these places. */
  PvTensor *tensor; /* of the type that pv_dtype_get_carrier() gives */
  PvMemoryBlock *block;
  gsize offset;

  guint resource; /* of a handle: its index in the PvResources */

  GPtrArray *items; /* of a list: a PvDatum for each, or NULL for one that has not been set */
  PvShape item_shape;
} PvDatum;

/* A datum with no elements yet, owned by the caller. */
PvDatum *pv_datum_new (PvDType dtype, const PvShape *shape);

/* A datum of @dtype with the elements of @tensor, to which it keeps a reference. */
PvDatum *pv_datum_new_for_tensor (PvDType dtype, PvTensor *tensor);

/* A datum on the host that is all zeros, which the caller writes through @elements. NULL if there is no room.
 */
PvDatum *pv_datum_new_on_host (PvDType dtype, const PvShape *shape, gpointer *elements);

/* A list with @length items that are not set. */
PvDatum *pv_datum_new_list (const PvShape *item_shape, guint length);

/* A new datum that is no constant, and shares the elements of @self from the byte @offset on. They are seen
 * as that @dtype and @shape. For a list, it is a new list of the same items. */
PvDatum *pv_datum_new_view (const PvDatum *self, PvDType dtype, const PvShape *shape, gsize offset);

/* A reference to @self, or to its like if @self is a constant. */
PvDatum *pv_datum_thaw (PvDatum *self);

/* Both take NULL too. */
PvDatum *pv_datum_ref (PvDatum *self);
void pv_datum_unref (PvDatum *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvDatum, pv_datum_unref)

/* Makes @place hold @datum, whose reference it takes. Either may be NULL. */
void pv_datum_replace (PvDatum **place, PvDatum *datum);

/* Whether its one owner may change it unseen. */
gboolean pv_datum_is_unshared (const PvDatum *self);

/* The bytes that its elements take on a device. */
gsize pv_datum_get_size (const PvDatum *self);

/* Whether a condition, which is on the host, holds: a scalar that is not 0, or any other tensor with
 * elements. */
gboolean pv_datum_is_true (const PvDatum *self);

/* The type of a tensor that holds a run's elements of @dtype. */
static inline PvDType
pv_dtype_get_carrier (PvDType dtype)
{
  return dtype == PV_DTYPE_STRING ? PV_DTYPE_INT64 : dtype;
}
