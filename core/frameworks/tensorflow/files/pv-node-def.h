/* Decodes the NodeDefs of one file. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/proto/pv-proto.h"

typedef struct PvNodeReader PvNodeReader;

/* A new reader, which borrows @proto and @arena. @proto has deferred pv_tf_attr_entry. */
PvNodeReader *pv_node_reader_new (const PvProto *proto, PvArena *arena);
void pv_node_reader_free (PvNodeReader *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvNodeReader, pv_node_reader_free)

/* Decodes one NodeDef. The node lives in the reader's arena. */
PvNode *pv_node_reader_read (PvNodeReader *self, const PvWireField *node_def, GError **error);

/* Has the names that inputs give put into an @arena of their own, which the caller may let go of sooner. */
void pv_node_reader_keep_input_names_in (PvNodeReader *self, PvArena *arena);
