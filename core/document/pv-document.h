/* Everything that the user decides. The stages work out the rest, in a PvStudy. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/device/pv-pins.h"
#include "core/graph/pv-graph.h"

/* Immutable once it is shared: to change one, change a copy. Its parts are never changed in place. */
typedef struct
{
  PvGraph *graph;
  PvPins *pins;
  PvMachine *machine;
  gboolean soft;
  GPtrArray *targets; /* names of tensors; empty for the default */
  GHashTable *feeds;  /* name of a tensor to PvTensor */
} PvDocument;

/* Has no machine yet. */
PvDocument *pv_document_new (PvGraph *graph);
PvDocument *pv_document_copy (const PvDocument *self);
PvDocument *pv_document_ref (PvDocument *self);
void pv_document_unref (PvDocument *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvDocument, pv_document_unref)

/* For a copy that is not shared yet. The first two take their argument; @pins is an array of PvPin. */
void pv_document_take_machine (PvDocument *self, PvMachine *machine);
void pv_document_take_targets (PvDocument *self, GPtrArray *targets);
void pv_document_set_pins (PvDocument *self, const GArray *pins);
void pv_document_set_feed (PvDocument *self, const char *tensor, PvTensor *value);
