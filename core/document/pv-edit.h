/* Edits of a document's graph. Each gives a new document, or NULL and the reason. Nodes are named, so an
 * edit of a node that is gone is refused. A list of @scopes is an array of PvPin, whose specs are ignored. */
#pragma once

#include "core/document/pv-document.h"
#include "core/graph/pv-draft.h"
#include "core/ops/pv-op-set.h"

/* pv-edit-nodes.c */

/* A new document with one more node of @op, which has workable attributes and a name that is new in @scope.
 * @scope may be "". @name is set to that name, which the new graph owns. */
PvDocument *pv_edit_add_node (const PvDocument *self, const char *op, const char *scope, const char **name,
                              GError **error);

/* A new document without the nodes in @scopes, an array of PvPin. The inputs that they fed come loose. */
PvDocument *pv_edit_delete (const PvDocument *self, const GArray *scopes, GError **error);

/* pv-edit-attrs.c */

/* A new document in which the node @name has @text for its attribute @attr. @text is read as the kind of
 * value that the attribute has now. With NULL the attribute is removed. */
PvDocument *pv_edit_set_attr (const PvDocument *self, const char *name, const char *attr, const char *text,
                              GError **error);

/* A new document in which the constant @name has @value, and with it its type. */
PvDocument *pv_edit_set_value (const PvDocument *self, const char *name, PvTensor *value, GError **error);

/* A new document in which the nodes that @scopes, an array of PvPin, name are colocated with @partner.
 * @partner may be among them, and is left as it is. With NULL they are no longer colocated. */
PvDocument *pv_edit_colocate (const PvDocument *self, const GArray *scopes, const char *partner,
                              GError **error);

/* Whether pv_edit_colocate() would succeed, at a cost that suits every keystroke. */
gboolean pv_edit_can_colocate (const PvDocument *self, const GArray *scopes, const char *partner,
                               GError **error);

/* pv-edit-defaults.c */

/* Gives a new node workable attributes, and free inputs. */
void pv_edit_equip (PvDraft *draft, PvNode *node, const PvOpDef *def);

/* A new graph, for a file that has only ops and edges: nodes without attributes get types, from their inputs
 * where they can. @notes gains a sentence if any did. Fails on a cycle. */
PvGraph *pv_edit_assume_types (PvGraph *graph, GPtrArray *notes, GError **error);

/* pv-edit-wires.c */

/* For @input: the first that is free, or else one more, if the op takes a list. */
#define PV_ANY_INPUT G_MAXUINT

/* A new document in which @source goes into that @input of the node @name, and the types follow. If @source
 * has the port PV_CONTROL, it is a control edge and @input is ignored. */
PvDocument *pv_edit_connect (const PvDocument *self, PvInput source, const char *name, guint input,
                             GError **error);

/* A new document in which that @input of the node @name is free. A control input, or an input of a list that
 * is free already, is removed. */
PvDocument *pv_edit_disconnect (const PvDocument *self, const char *name, guint input, GError **error);

/* Whether the attribute is set by the node's inputs, and so is not the user's to type. */
gboolean pv_attr_follows_inputs (const PvGraph *graph, const PvNode *node, const char *attr);

/* pv-edit-names.c */

/* Fails unless @name is a valid name for a node or a scope. */
gboolean pv_check_name (const char *name, GError **error);

/* A new document in which the node or scope that @scope names has the full name @name. */
PvDocument *pv_edit_rename (const PvDocument *self, const PvPin *scope, const char *name, GError **error);

/* A new document in which @scopes, an array of at least one PvPin, lie in a new scope @name within the one
 * that holds them all. @group is set to its full name, which is interned. The group's content lies at @inset
 * from its corner. */
PvDocument *pv_edit_group (const PvDocument *self, const GArray *scopes, const char *name, PvPosition inset,
                           const char **group, GError **error);

/* A new document in which the members of @group lie in the scope around it. @origin is that of the group's
 * coordinates, in those of that scope. */
PvDocument *pv_edit_ungroup (const PvDocument *self, const char *group, PvPosition origin, GError **error);

/* pv-edit-clipboard.c */

/* A new GraphDef text of the nodes in @scopes, an array of PvPin, with the devices that the pins give, and
 * with their feeds. */
char *pv_edit_copy (const PvDocument *self, const GArray *scopes);

/* A new document with the nodes of @text added. It renames what would clash, and leaves unconnected the
 * inputs that name nothing. @names gains the names of the new nodes, which the new graph owns. */
PvDocument *pv_edit_paste (const PvDocument *self, const char *text, GPtrArray *names, GError **error);

/* What those files share. */

/* Fails unless @graph has a node of its own named @name. */
gboolean pv_edit_check_node (const PvGraph *graph, const char *name, GError **error);

/* The node @name as a copy that the draft owns, and the caller may change. Fails if there is no such node. */
PvNode *pv_edit_touch (PvDraft *draft, const char *name, GError **error);

/* A new document like @self, with the graph that @draft comes to. Fails if that is no valid graph. */
PvDocument *pv_edit_finish (const PvDocument *self, PvDraft *draft, GError **error);

/* A new name that no node or scope of @draft has: @wish, with a number at its end if need be. */
char *pv_edit_dup_free_name (const PvDraft *draft, const char *wish);

/* Brings the types of @node in line with its inputs. */
void pv_edit_adopt_types (PvDraft *draft, PvNode *node);

/* Brings the types of @name, and of all that depends on it, in line with their inputs. */
void pv_edit_follow_types (PvDraft *draft, const char *name);

/* Renames a node, its inputs and its colocations. Where @func gives NULL, inputs come loose. */
void pv_edit_map_names (PvDraft *draft, PvNode *node, PvRenameFunc func, gpointer data);

/* Fails unless the nodes and edges of the document's graph can be changed. No other edit is for one that
 * fails. */
gboolean pv_edit_check_drawable (const PvDocument *self, GError **error);
