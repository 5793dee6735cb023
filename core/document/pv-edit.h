/* Edits of a document's graph. Each gives a new document, or NULL and the reason. Nodes are named, so an
 * edit of a node that is gone is refused. A list of @scopes is an array of PvPin, whose specs are ignored. */
#pragma once

#include "core/document/pv-document.h"
#include "core/graph/pv-draft.h"
#include "core/ops/pv-op-set.h"

/* pv-edit-nodes.c */

/* A node of @op, with workable attributes and a name that is new in @scope, which may be "". */
PvDocument *pv_edit_add_node (const PvDocument *self, const char *op, const char *scope, const char **name,
                              GError **error);
PvDocument *pv_edit_delete (const PvDocument *self, const GArray *scopes, GError **error);

/* pv-edit-attrs.c */

/* @text is read as the kind of value that the attribute has now. With no @text it is removed. */
PvDocument *pv_edit_set_attr (const PvDocument *self, const char *name, const char *attr, const char *text,
                              GError **error);

/* The value of a Const, and with it its type. */
PvDocument *pv_edit_set_value (const PvDocument *self, const char *name, PvTensor *value, GError **error);

/* Each of the @scopes names a node. @partner may be among them, and is left as it is. With no @partner, the
 * nodes are no longer colocated. */
PvDocument *pv_edit_colocate (const PvDocument *self, const GArray *scopes, const char *partner,
                              GError **error);

/* Whether pv_edit_colocate() would succeed, at a cost that suits every keystroke. */
gboolean pv_edit_can_colocate (const PvDocument *self, const GArray *scopes, const char *partner,
                               GError **error);

/* pv-edit-defaults.c */

/* Gives a new node workable attributes, and free inputs. */
void pv_edit_equip (PvDraft *draft, PvNode *node, const PvOpDef *def);

/* For a file that has only ops and edges: nodes without attributes get types, from their inputs where they
 * can. */
PvGraph *pv_edit_assume_types (PvGraph *graph, GPtrArray *notes, GError **error);

/* pv-edit-wires.c */

/* For @input: the first that is free, or else one more, if the op takes a list. */
#define PV_ANY_INPUT G_MAXUINT

/* A control edge, if @source has the port PV_CONTROL, ignores @input. Types follow from the inputs. */
PvDocument *pv_edit_connect (const PvDocument *self, PvInput source, const char *name, guint input,
                             GError **error);
PvDocument *pv_edit_disconnect (const PvDocument *self, const char *name, guint input, GError **error);

/* Whether the attribute is set by the node's inputs, and so is not the user's to type. */
gboolean pv_attr_follows_inputs (const PvGraph *graph, const PvNode *node, const char *attr);

/* pv-edit-names.c */

gboolean pv_check_name (const char *name, GError **error);
PvDocument *pv_edit_rename (const PvDocument *self, const PvPin *scope, const char *name, GError **error);

/* Moves the @scopes into a new scope @name within the one that holds them all, which @group is set to.
 * The group's content lies at @inset from its corner. */
PvDocument *pv_edit_group (const PvDocument *self, const GArray *scopes, const char *name, PvPosition inset,
                           const char **group, GError **error);
/* @origin is that of the group's coordinates, in those of the group around it. */
PvDocument *pv_edit_ungroup (const PvDocument *self, const char *group, PvPosition origin, GError **error);

/* pv-edit-clipboard.c */

/* GraphDef text, with the devices that the pins give, and with the feeds. */
char *pv_edit_copy (const PvDocument *self, const GArray *scopes);

/* Renames what would clash, and leaves unconnected the inputs that name nothing. @names gains the new nodes'.
 */
PvDocument *pv_edit_paste (const PvDocument *self, const char *text, GPtrArray *names, GError **error);

/* What those files share. */
gboolean pv_edit_check_node (const PvGraph *graph, const char *name, GError **error);
PvNode *pv_edit_touch (PvDraft *draft, const char *name, GError **error);
PvDocument *pv_edit_finish (const PvDocument *self, PvDraft *draft, GError **error);
char *pv_edit_dup_free_name (const PvDraft *draft, const char *wish);

/* Brings the types of @node in line with its inputs. */
void pv_edit_adopt_types (PvDraft *draft, PvNode *node);

/* Brings the types of @name, and of all that depends on it, in line with their inputs. */
void pv_edit_follow_types (PvDraft *draft, const char *name);

/* Renames a node, its inputs and its colocations. Where @func gives NULL, inputs come loose. */
void pv_edit_map_names (PvDraft *draft, PvNode *node, PvRenameFunc func, gpointer data);
