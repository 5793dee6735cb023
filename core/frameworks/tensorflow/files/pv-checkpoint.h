/* TensorFlow's checkpoints: an index, which is a sorted table, and shards of plain data. */
#pragma once

#include "core/graph/pv-tensor.h"

typedef struct PvCheckpoint PvCheckpoint;

/* Whether it ends as an index does. */
gboolean pv_checkpoint_sniff (GBytes *content);

/* @prefix is the path of the index without its ".index". Errors name the file. */
PvCheckpoint *pv_checkpoint_open (const char *prefix, GError **error);
PvCheckpoint *pv_checkpoint_new (GBytes *index, const char *prefix, GError **error);
void pv_checkpoint_free (PvCheckpoint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvCheckpoint, pv_checkpoint_free)

/* The key of the part of @tensor that a partitioned variable holds. @slice is as RestoreV2 takes it, and ""
 * for all of it. */
char *pv_checkpoint_name_part (const char *tensor, const char *slice);

/* The tensor or the part under @key, however the checkpoint has sliced it. Fails unless its type runs. */
PvTensor *pv_checkpoint_read (const PvCheckpoint *self, const char *key, GError **error);
