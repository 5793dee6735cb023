/* TensorFlow's checkpoints: an index, which is a sorted table, and shards of plain data. */
#pragma once

#include "core/graph/pv-tensor.h"

typedef struct PvCheckpoint PvCheckpoint;

/* Whether @content ends as the index of a checkpoint does. */
gboolean pv_checkpoint_sniff (GBytes *content);

/* A new copy of the path of the index of the checkpoint at @prefix. */
char *pv_checkpoint_dup_index_path (const char *prefix);

/* A new checkpoint, whose index is the file at @prefix + ".index". Errors name the file. */
PvCheckpoint *pv_checkpoint_open (const char *prefix, GError **error);

/* A new checkpoint from the bytes of its @index, to which it keeps a reference. The paths of its shards begin
 * with @prefix. */
PvCheckpoint *pv_checkpoint_new (GBytes *index, const char *prefix, GError **error);
void pv_checkpoint_free (PvCheckpoint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvCheckpoint, pv_checkpoint_free)

/* A new string: the key of the part of @tensor that a partitioned variable holds. @slice is as RestoreV2
 * takes it, and "" for all of it. */
char *pv_checkpoint_name_part (const char *tensor, const char *slice);

/* A new tensor: the whole or the part under @key, however the checkpoint has sliced it. Fails unless its type
 * runs. */
PvTensor *pv_checkpoint_read (const PvCheckpoint *self, const char *key, GError **error);
