/* Everything that the user decides. The stages work out the rest, in a PvStudy. */
#pragma once

#include "core/device/pv-machine.h"
#include "core/document/pv-read-files.h"
#include "core/place/pv-requests.h"

#define PV_MAX_BATCH G_MAXINT32

typedef enum
{
  PV_FEED_VALUES,
  PV_FEED_ZEROS,
  PV_FEED_RANDOM,
} PvFeedSpecKind;

/* How a tensor is fed. Zeros and random numbers take its declared shape, with 1 for an unknown size. */
typedef struct
{
  PvFeedSpecKind kind;
  PvTensor *values;
  guint32 seed;
} PvFeedSpec;

/* Where the user put a box, in the coordinates of its group. */
typedef struct
{
  double x;
  double y;
  double width; /* that a group had then, so that its neighbours can make room when it grows; else 0 */
  double height;
} PvPosition;

/* Which nodes a picture leaves out. All zeros leaves out none. Of the pins only the scopes count. */
typedef struct
{
  gboolean step_only;
  gboolean boundaries_only; /* keeps the two ends of each copy */
  PvPins *aside;
  PvPins *isolated; /* keeps these, and what is up to @radius edges upstream or downstream of them */
  guint radius;
} PvFilter;

/* Which way data flows in a picture. */
typedef enum
{
  PV_ORIENTATION_AUTOMATIC, /* whichever fits the space best, with a long chain wrapped into rows */
  PV_ORIENTATION_DOWN,
  PV_ORIENTATION_RIGHT,
  PV_N_ORIENTATIONS,
} PvOrientation;

/* "automatic", "down" and "right", then NULL. */
extern const char *const pv_orientation_names[PV_N_ORIENTATIONS + 1];

/* Sets @orientation to the one called @name, in any letter case. FALSE if there is none. */
gboolean pv_orientation_parse (const char *name, PvOrientation *orientation);

/* How the window shows a document. It is saved, but changing it is no edit. */
typedef struct
{
  GHashTable *is_open; /* name of a group to TRUE or FALSE; the others are as in the first view */
  double zoom;         /* 0 leaves it, and the centre, to the window */
  double x;
  double y;
  gboolean is_flat;   /* it has no automatic groups */
  gboolean is_folded; /* it shows the layers of a model, and not its name scopes */
  PvOrientation orientation;
  double row_width; /* of the space that an automatic orientation has wrapped rows for; 0 if it chose down */
  double row_height;
  PvFilter filter;
} PvView;

/* Immutable once it is shared: to change one, change a copy. Its parts are never changed in place. */
struct PvDocument
{
  PvGraph *graph;
  PvSource *source; /* NULL for a graph that was drawn */
  PvPins *pins;
  PvMachine *machine;
  PvSettings settings;   /* those of its framework */
  GPtrArray *targets;    /* names of tensors; empty for the default */
  GHashTable *feeds;     /* name of a tensor to PvFeedSpec */
  gint64 batch;          /* the first dimension of the inputs that leave it open; 0 leaves it unknown */
  GHashTable *shapes;    /* name of a tensor to the PvShape that the user has given it */
  GHashTable *dims;      /* name of a dimension to the size, a gint64, that the user has given it */
  GHashTable *positions; /* name of a node, or of a group with a final slash, to PvPosition */
  PvView view;
  gboolean was_saved;      /* it was read from a file of our own format */
  PvReadFiles *read_files; /* not saved, and the one part that does change */
};

/* A new document of @graph, which it keeps alive; with NULL it is empty. It has no machine yet. */
PvDocument *pv_document_new (PvGraph *graph);

/* A new document that shares all its parts with @self, and may be changed until it is shared itself. */
PvDocument *pv_document_copy (const PvDocument *self);

PvDocument *pv_document_ref (PvDocument *self);
void pv_document_unref (PvDocument *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvDocument, pv_document_unref)

/* Whether the two have the same pins, machine and settings. */
gboolean pv_document_places_alike (const PvDocument *a, const PvDocument *b);

/* Whether the two have the same feeds, batch, and given shapes and dimensions. */
gboolean pv_document_has_same_inputs (const PvDocument *a, const PvDocument *b);

/* Whether the two place alike, and have the same graph, targets and inputs. */
gboolean pv_document_has_same_step (const PvDocument *a, const PvDocument *b);

/* A new array with the device string that each node of @typing asks for, under @pins and the document's
 * settings. @typing is that of the document's graph. The strings are borrowed. */
const char **pv_document_dup_requests (const PvDocument *self, const PvTyping *typing, const PvPins *pins);

/* A new array with the device string that would be written into the file for each node of @typing, under
 * @pins and the document's settings. The bodies of calls have not inherited theirs. The strings are
 * borrowed. */
const char **pv_document_dup_own_requests (const PvDocument *self, const PvTyping *typing,
                                           const PvPins *pins);

/* A function that changes a document is only for a copy that is not shared yet. */

/* Takes @source. The document keeps its own graph. */
void pv_document_take_source (PvDocument *self, PvSource *source);

/* Gives the document references to @source and to its graph. The step becomes @signature, unless that is NULL
 * or the source has no such one. */
void pv_document_set_source (PvDocument *self, PvSource *source, const char *signature);

/* Takes @graph in place of the document's own. One of another framework brings the usual settings of that. */
void pv_document_take_graph (PvDocument *self, PvGraph *graph);

/* Takes @machine, which may be NULL, in place of the document's own. */
void pv_document_take_machine (PvDocument *self, PvMachine *machine);

/* Takes @targets, an array that owns the names of tensors. An empty one stands for the default. */
void pv_document_take_targets (PvDocument *self, GPtrArray *targets);

/* Gives the document a copy of @view. */
void pv_document_set_view (PvDocument *self, const PvView *view);

/* Gives the document a reference to @pins, which may be NULL. */
void pv_document_share_pins (PvDocument *self, PvPins *pins);

/* Gives the document a copy of @pins, an array of PvPin. */
void pv_document_set_pins (PvDocument *self, const GArray *pins);

/* A new name: that of the first output of the node @name, under which its feed is kept. */
char *pv_dup_feed_name (const char *name);

/* Feeds @tensor as a copy of @feed_spec says. With NULL the tensor is not fed. */
void pv_document_set_feed (PvDocument *self, const char *tensor, const PvFeedSpec *feed_spec);

/* Gives @tensor a copy of @shape. With NULL it has the shape that the graph gives it. */
void pv_document_set_shape (PvDocument *self, const char *tensor, const PvShape *shape);

/* Gives the dimensions called @name that @size. With PV_UNKNOWN they are left open. */
void pv_document_set_dim (PvDocument *self, const char *name, gint64 size);

/* Gives the document the batch, the shapes and the dimensions of @other. */
void pv_document_share_sizes (PvDocument *self, const PvDocument *other);

/* Gives the document a table of positions of its own, which the caller may change. */
GHashTable *pv_document_edit_positions (PvDocument *self);

/* Enters the @position of the node or group @name in a table from pv_document_edit_positions(). */
void pv_positions_set (GHashTable *positions, const char *name, gboolean is_group, PvPosition position);

/* Removes the position of the node or group @name from a table from pv_document_edit_positions(). */
void pv_positions_remove (GHashTable *positions, const char *name, gboolean is_group);

/* The position of the node or group @name, borrowed from @positions, which may be NULL; NULL if it has
 * none. */
const PvPosition *pv_positions_get (GHashTable *positions, const char *name, gboolean is_group);

/* Gives the new name of a node or a scope, or NULL if it is gone. */
typedef char *(*PvRenameFunc) (const char *name, gboolean is_node, gpointer data);

/* Carries the pins, targets, feeds, shapes and positions over to new names. */
void pv_document_follow_names (PvDocument *self, PvRenameFunc func, gpointer data);

/* A copy with a table of its own, which the caller clears with pv_view_clear(). */
PvView pv_view_copy (const PvView *self);

void pv_view_clear (PvView *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvView, pv_view_clear)
