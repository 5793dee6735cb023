/* Every scope that a pin could name: the whole graph, the nodes, and the name scopes between them. */
#pragma once

#include "core/device/pv-pins.h"
#include "core/graph/pv-graph.h"

typedef struct
{
  const char *name; /* of which the first @length bytes are its own */
  guint length;
  guint start; /* of the last part of that */
  guint parent;
  guint node;         /* that has just this name, or PV_NONE */
  guint next_sibling; /* PV_NONE for the last */
  guint next_twin;    /* a scope and its gradients form a ring */
  gboolean has_children;
} PvScope;

/* Scope 0 is the whole graph, and each comes after its parent. */
typedef struct
{
  PvScope *items;
  guint n;
  guint *by_node;
} PvScopeTree;

/* A new tree, which borrows the names of @graph. */
PvScopeTree *pv_scope_tree_new (const PvGraph *graph);

void pv_scope_tree_free (PvScopeTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvScopeTree, pv_scope_tree_free)

/* The pin that gives @spec to the scope with that index. Its scope is interned, and @spec is borrowed. */
PvPin pv_scope_tree_make_pin (const PvScopeTree *self, guint scope, const char *spec);
