/* The steps of folding a tree, in their order. Each adds its changes to a regrouping. */
#pragma once

#include "ui/scene/fold/pv-regrouping.h"

/* pv-fold-chips.c: makes each weight and constant a row of the op that reads it, unless it is copied, and
 * hangs the tail of each call on the op whose result it hands on. */
void pv_fold_chips (PvRegrouping *self, const PvStudy *study);

/* pv-fold-layers.c: moves the gradients, the optimiser and the loose nodes of each layer into its group. The
 * chips have to be in @self already. */
void pv_fold_layers (PvRegrouping *self, const PvStudy *study);

/* pv-fold-wrappers.c: dissolves the calls and the scopes that only wrap the model. */
void pv_fold_wrappers (PvRegrouping *self);

/* Gathers the arithmetic on shapes and counters that lies between the layers. */
void pv_fold_index_arithmetic (PvRegrouping *self);

/* pv-fold-blocks.c: groups the layers that follow each other and whose names start alike. FALSE if there are
 * none. */
gboolean pv_fold_blocks (PvRegrouping *self);

/* pv-fold-repeats.c: makes blocks of layers whose kinds come round again and again. */
void pv_fold_repeats (PvRegrouping *self);

/* pv-fold-blocks.c: groups the numbered layers and blocks that follow each other and are alike. */
void pv_fold_series (PvRegrouping *self, const PvStudy *study);
