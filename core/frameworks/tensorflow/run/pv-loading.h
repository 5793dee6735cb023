/* What a SavedModel asks of whoever loads it, beside restoring its variables. */
#pragma once

#include "core/document/pv-source.h"

typedef struct
{
  char *init_op;      /* the name of the node that fills its tables; or NULL */
  GHashTable *assets; /* from the name of a tensor to the path of the file that it has to be fed */
} PvLoading;

/* What @source asks, which is nothing unless it is a SavedModel that has been read. @source may be NULL. */
PvLoading pv_loading_read (const PvSource *source);
void pv_loading_clear (PvLoading *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvLoading, pv_loading_clear)
